# The workflow's settings, at their defaults. Edit them here, or on the command line:
#   snakemake --cores 2 --config corpus=articles.csv n_topics=30 run=thirty

# ---- What to run ----

# sotu, gutenberg, or the path of your own corpus.
corpus: sotu
# The corpus's folder under results/; by default, from its file name.
name: auto
# This run's folder there, so that runs can stand side by side.
run: default
# Where corpus=gutenberg is: ebooks in a file, folder or archive, or a mirror's URL.
gutenberg: https://gutenberg.pglaf.org/
# A sentence encoder, as a Hugging Face name or a folder; or none.
encoder: none
# A YAML file of edits to replay on the fitted topics, or none.
edits: none
# Compare the model with its baselines on held-out documents.
evaluate: true
# The share of documents, and of sources, held out.
held_out: 0.1
# Quote typical passages in the report; off for private corpora.
passages: true
# The input's columns that the report may hold.
columns: []
# Replace a model that was updated, edited or analysed, or a release with other counts.
force: false
# Where passes run: local, out_of_core, dask, gpu, or a Dask scheduler's address.
backend: local

# ---- The model (docs/method.md) ----

# How many topics to learn; auto chooses.
n_topics: 20
# How many subtopics in all; auto chooses, and 0 fits none.
subtopics: auto
# How mixed documents are; 0 gives each a single topic.
alpha0: 1.0
# When a topic's wording may change: once its subject has settled, never, or from the start.
# One of: auto, none, free.
drift: auto
# Set the common language of each time apart from the topics.
background: true
# Subjects and a few words for each, or a YAML file of them (docs/shaping.md).
seeds: null
# Down-weight near-copies and freak documents.
robust: true
# The papers' own estimator, with none of our changes; turns robust and refine off.
plain: false
# The eigensolver. One of: chebyshev, simultaneous.
whitening: chebyshev
# The tensor decomposition. One of: stgd, als, power, simultaneous_power, svd, pseudo_inverse, eigenvector,
# eigenvalue.
method: als
# The thesis's θ, which shrinks the tensor and is then undone.
theta: 0.0
# Whiten once, or each period by itself as the thesis prints Algorithm 1. One of: shared, per_slice.
frame: shared
# How periods are tied together. One of: rbf, matern, brownian.
kernel: rbf
# The shortest time, in periods, over which wording may change.
length_scale: auto
# 1/ρ in Algorithm 1: larger holds the topics closer to the prior's mean.
prior_strength: auto
# The prior's mean in the shared frame; the thesis has `neighbours`. One of: pooled, neighbours.
prior_mean: pooled
# Follow the method of moments with a few passes of EM.
refine: true
# Where those passes start: the corpus's and its windows' topics, or Algorithm 1's. One of: pooled, algorithm1.
refine_from: pooled
# The most passes of EM.
max_iter: 30
# The topics have settled once a pass moves less than this share of their wording.
tol: 0.015
# List sudden changes, and let wording step at them.
breaks: false
# The seed.
random_state: 0

# ---- Reading and preprocessing (docs/input.md, docs/text.md) ----

# default, or thesis for the recipe of the thesis's published dataset.
preset: default
# auto, csv, tsv, jsonl, json, parquet, xlsx, text, lines, uci, ldac, mtx or thesis.
format: auto
# The text encoding, such as cp1251 or mac-roman.
encoding: auto
# The column of text. Join several with +, as in title+body.
text_column: auto
# The column of times; file or folder for the names of text files; none for no time.
time_column: auto
# The column that names each source; none numbers the rows.
id_column: auto
# A table of dates and other columns, for text files or ready-made counts.
metadata: null
# The words of ready-made counts, one a line.
vocabulary: null
# auto, day, week, month, quarter, year, decade, or a width for plain numbers.
period: auto
# auto, number, unix, unix-ms, excel, stata, stata-ms, spss, r, or a pattern such as %d.%m.%y.
time_format: auto
# How to read 01/02/2020: auto, day-first or month-first.
date_order: auto
# The zone whose calendar the periods follow, such as Europe/Madrid.
timezone: auto
# A number added to numeric times: 1987 makes folder 00 that year.
time_offset: 0
# Leave out documents before this year.
first_year: null
# Leave out documents after this year.
last_year: null
# Keep the few rows whose time is far from all others, as a mistyped year is.
keep_stray_times: false
# Paragraphs to a document; 0 keeps texts whole; auto takes 3 if the texts are long.
paragraphs: auto
# Cut documents into even pieces of at most this many words; 0 never cuts.
max_length: auto
# Drop stage directions and speaker labels: auto, yes or no.
transcripts: auto
# Count passages that many sources repeat, such as a licence footer.
keep_repeated: false
# The text is already tokens with spaces between them.
pretokenized: false
# The language of the stop list and stemmer, such as german or de.
language: auto
# auto for the language's list, nltk, none, or a file of words.
stop_words: auto
# More words to drop, with commas between them.
extra_stop_words: []
# A table of two columns: a spelling, and the one to count.
variants: null
# Keep tokens that start with a digit.
keep_numbers: false
# Drop words with fewer characters.
min_word_length: 2
# Count words by their stems, shown as each stem's commonest word.
stem: false
# Count words by their dictionary forms, as mouse for mice.
lemmas: false
# Join frequent pairs of words, as in united_states.
phrases: false
# Drop words in fewer documents; auto takes 5, or less for a small corpus.
min_df: auto
# Drop words in more than this share of the documents.
max_df: 1.0
# Keep at most this many words; 0 keeps all; auto takes 50,000 for text.
max_words: auto

# ---- snakemake analysis (docs/analysis.md) ----

analysis:
  # What to ask. `chronotopics analyze --help` lists the other questions.
  questions: [bands, stability, drift, n_topics, events, groups, forecast, backtest]
  # Ask about these in the topics' place: subjects, columns of shares, or names such as topic_3.
  measure: []
  # Subjects and their words, or a YAML file of them, to `track` or to name in `measure`.
  subjects: {}
  # A filled sheet, which corrects the subjects in `track`, `groups` and `regression`.
  coded_sheet: null
  # Ask only of the documents with these values, as in {region: [Asia], period: 1990..2020}.
  where: {}
  # How often a band should hold the truth.
  level: 0.9
  # Fits on resampled sources, for stability and for words' bands.
  refits: 20
  # The accepted chance of any false drift or gradual event, or of any false difference in a column.
  false_alarms: 0.05
  # The columns to compare groups by; by default, all with few values.
  by: []
  # How many periods to forecast.
  horizon: 5
  # How many of the last periods `backtest` forecasts from their past.
  origins: 5
  # What `regression` explains each topic's share by.
  formula: null
  # One or two columns whose sources are not independent; by default, found from the data.
  cluster: []
  # The topic that `wording` looks into; by default, each.
  topic: null
  # How many words `wording` lists for a group and topic.
  n_words: 20
  # The column that `agreement` sets the topics against.
  codes: null
  # The folder that `intrusion` writes its sheets to, and scores.
  sheets: null
  # The eras that `leaders` ranks groups in, as in 1990..2005; by default, six.
  eras: []
  # The share that counts as adoption; by default, a quarter of the curve's rise.
  threshold: null
  # The first period that an `interruption` could affect.
  date: null
  # Whom it could affect, as in {country: [FJI, TUV]}. The rest are the control.
  treated: {}
  # The periods on each side of the date; by default, up to 10.
  window: null
  # The numbers of topics that `robustness` tries; by default, a quarter fewer and half more.
  topic_counts: []
  # How many other random seeds it tries.
  random_seeds: 2

# ---- The `dataset` target (docs/dataset.md) ----

release:
  # The release's title; by default, from the corpus.
  title: null
  # The release's version, used in the archive's name.
  version: 1.0.0
  # Who to cite, each as 'Family, Given' or a name.
  authors: []
  # Where the texts come from, and who made them.
  credit: null
  # An SPDX identifier, such as CC-BY-4.0.
  license: null
  # The terms of use, in a sentence or two.
  terms: null
  # Publish the texts, and not only their counts; by default, only the addresses'.
  include_text: null
  # The input's columns to publish.
  columns: []
  # The share of sources whose documents form the test split.
  test_share: 0.1
  # A copy of the thesis's published dataset, to compare the thesis layout with.
  published: null
  # The addresses for the thesis's layout; auto takes the corpus's, if it has any.
  thesis_source: auto

# ---- The `thesis` target (docs/thesis.md) ----

thesis:
  # full, or small for a quick check that is too small to judge by.
  size: full
  # Whether a corpus that is set to public may be downloaded.
  download: true
  # CACM, CISI, CRAN and MED: public, a path, or null.
  classic: public
  # 20 Newsgroups: public, a path, or null.
  newsgroups: public
  # MovieLens 100K: public, a path, or null.
  movielens: public
  # The UCI New York Times counts: public, a path, or null.
  nytimes: null

# ---- The `benchmarks` target (docs/benchmarks.md) ----

benchmarks:
  # Each is a job of its own.
  cases: [coded, wait, sotu, large, growth]
  # Those that are not installed are passed over.
  peers: [stm, bertopic, bertopic_kmeans, tomotopy_lda]
  # Every solver gets this many.
  cores: 2
  # CPU seconds of fitting for tomotopy.
  cap: 600
  # The same for stm, and on the large corpus.
  long_cap: 1800
  # The share of its cap for each trial of tomotopy's prior.
  tuning: 0.02
  # Multiplies the sizes of the corpora, except a coded file.
  scale: 1.0
  # For `wait`: sotu, or a CSV with a date and a column called text.
  speeches: sotu
  # For `coded`: planted, or a table with a date, text and label.
  labelled: planted
  # A .npy file with a sentence vector for each row of that table.
  embeddings: null
  # For `coded`.
  topics: 20
