site_name: chronotopics
site_description: See how the topics of dated documents change.
theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from another site
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            docstring_section_style: list
            inherited_members: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            heading_level: 3
markdown_extensions:
  - toc
  - tables
  - fenced_code
nav:
  - Start here:
      - index.md
      - tutorial.md
      - study.md
  - Tasks:
      - input.md
      - text.md
      - explorer.md
      - subtopics.md
      - subjects.md
      - shaping.md
      - meaning.md
      - analysis.md
      - regression.md
      - dataset.md
  - How it works:
      - method.md
      - calibration.md
      - benchmarks.md
      - papers.md
  - Reference:
      - library.md
      - workflow.md
      - api.md
      - glossary.md
