"""What each corpus option means. Apart from the settings, so that `--help` need not import pydantic."""

from typing import NamedTuple


class Option(NamedTuple):
    metavar: str | None  # None for a switch
    help: str


OPTIONS = {
    "preset": Option("NAME", "default, or thesis for the recipe of the thesis's published dataset."),
    "format": Option("NAME", "auto, or a name such as csv, json, text, lines, pdf, ris, mbox or uci."),
    "encoding": Option("NAME", "The text encoding, such as cp1251 or mac-roman."),
    "text_column": Option("NAME", "The column of text. Join several with +, as in title+body."),
    "time_column": Option(
        "NAME", "The column of times; file or folder for the names of text files; none for no time."
    ),
    "id_column": Option("NAME", "The column that names each source; none numbers the rows."),
    "metadata": Option("FILE", "A table of dates and other columns, to join to the input."),
    "vocabulary": Option("FILE", "The words of ready-made counts, one a line."),
    "period": Option(
        "PERIOD", "auto, day, week, month, quarter, year, decade, or a width for plain numbers."
    ),
    "time_format": Option(
        "FORMAT",
        "auto, number, unix, unix-ms, excel, stata, stata-ms, spss, r, or a pattern such as %d.%m.%y.",
    ),
    "date_order": Option("ORDER", "How to read 01/02/2020: auto, day-first or month-first."),
    "timezone": Option("ZONE", "The zone whose calendar the periods follow, such as Europe/Madrid."),
    "time_offset": Option("N", "A number added to numeric times: 1987 makes folder 00 that year."),
    "first_year": Option("YEAR", "Leave out documents before this year."),
    "last_year": Option("YEAR", "Leave out documents after this year."),
    "keep_stray_times": Option(
        None, "Keep the few rows whose time is far from all others, as a mistyped year is."
    ),
    "paragraphs": Option(
        "N", "Paragraphs to a document; 0 keeps texts whole; auto takes 3 if the texts are long."
    ),
    "max_length": Option("N", "Cut documents into even pieces of at most this many words; 0 never cuts."),
    "transcripts": Option("CHOICE", "Drop stage directions and speaker labels: auto, yes or no."),
    "keep_repeated": Option(None, "Count passages that many sources repeat, such as a licence footer."),
    "pretokenized": Option(None, "The text is already tokens with spaces between them."),
    "language": Option("NAME", "The language of the stop list and stemmer, such as german or de."),
    "stop_words": Option("LIST", "auto for the language's list, nltk, none, or a file of words."),
    "extra_stop_words": Option("WORDS", "More words to drop, with commas between them."),
    "variants": Option("FILE", "A table of two columns: a spelling, and the one to count."),
    "keep_numbers": Option(None, "Keep tokens that start with a digit."),
    "min_word_length": Option("N", "Drop words with fewer characters."),
    "stem": Option(None, "Count words by their stems, shown as each stem's commonest word."),
    "lemmas": Option(None, "Count words by their dictionary forms, as mouse for mice."),
    "phrases": Option(None, "Join frequent pairs of words, as in united_states."),
    "min_df": Option("N", "Drop words in fewer documents; auto takes 5, or less for a small corpus."),
    "max_df": Option("SHARE", "Drop words in more than this share of the documents."),
    "max_words": Option("N", "Keep at most this many words; 0 keeps all; auto takes 50,000 for text."),
}

# These describe an input, not the words, so they may differ for the new text that a model is given.
READING_OPTIONS = (
    "format", "encoding", "text_column", "time_column", "id_column", "metadata", "vocabulary", "time_format",
    "date_order", "timezone", "time_offset", "first_year", "last_year", "keep_stray_times", "paragraphs",
    "max_length", "transcripts", "pretokenized", "min_df",
)  # fmt: skip
