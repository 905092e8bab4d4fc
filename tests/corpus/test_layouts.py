"""Files of many articles, text among annotations, and exports with one bad record."""

import json
from email.message import EmailMessage

import pytest

from chronotopics import ChronotopicsError

pytestmark = pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")

A, B = "Otters swim past the café", "Herons wade in shallow water"
BOTH = [(2018, A), (2019, B)]


def each(record):
    """A template filled with each year and text in turn."""
    return "".join(record.replace("YEAR", str(year)).replace("TEXT", text) for year, text in BOTH)


def files(name, record):
    return {name.replace("YEAR", str(y)): record.replace("YEAR", str(y)).replace("TEXT", t) for y, t in BOTH}


def nexis(*paragraphs, start="1 of 2 DOCUMENTS"):
    return {
        "a.txt": each(
            "\n\n".join(
                [f"\n\n    {start}", "The Gazette", *paragraphs, "Copyright Press\nAll rights reserved"]
            )
        )
    }


def tokens(text, line):
    return "".join(line.format(n=n, word=word) for n, word in enumerate([*text.split(), "."], 1))


CONLLU = "{n}\t{word}\tlemma\tNOUN\t_\tCase=Nom\t0\tnmod\t_\t_\n"
PROQUEST = "_" * 60 + "\n\nA title\n\n{}\n\nhttps://example.org/1\n\n{}\n\n"
LAYOUTS = {
    "nexis-fields-last": nexis(
        "Headline", "May 4, YEAR, Friday", "TEXT.", "SECTION: News", "LENGTH: 5 words"
    ),
    "nexis-fields-first": nexis(
        "LOAD-DATE: May 1, 2024", "LANGUAGE: ENGLISH", "May 4, YEAR", "Headline", "LENGTH: 5 words", "TEXT."
    ),
    "nexis-old": nexis(
        "May 4, YEAR", "LENGTH: 5 words", "HEADLINE: A title.", "BODY:\nTEXT.", "GRAPHIC: A bird", "Its nest"
    ),
    "nexis-french": nexis(
        "1er mai YEAR mardi",
        "Titre",
        "RUBRIQUE: Pg. 4",
        "LONGUEUR: 5 mots",
        "TEXT.",
        "SUJET: PÊCHE (90%); EAU (71%)",
        "DATE-CHARGEMENT: 3 mars 2024",
    ),
    "nexis-german": nexis(
        "Freitag 4. Mai YEAR",
        "Titel",
        "AUTOR: Jemand",
        "LÄNGE: 5 Wörter",
        "TEXT.",
        "LAND: SYLDAVIEN",
        "UPDATE: 3. Mai 2024",
        start="Dokument 1 von 2",
    ),
    "nexis-italian": nexis(
        "4 maggio YEAR",
        "Titolo",
        "SEZIONE: Cronaca",
        "LUNGHEZZA: 5 parole",
        "TEXT.",
        "LINGUA: ITALIANO",
        start="Documento 1 di 2",
    ),
    "nexis-uni-terms": {
        "a.txt": each("Titre\nGazette\n4 mai YEAR\nCorps\nTEXT\nSujet: PÊCHE (90%)\nFin du document\n")
    },
    "proquest": {
        "ProQuestDocuments-2024-05-17.txt": each(
            PROQUEST.format(
                "Author: Someone",
                "Abstract: None available.\n\nFull text: TEXT\n\nPeople: Nobody Jr.\n\nPublication year: YEAR\n\n"
                "Publication date: May 4, YEAR\n\nProQuest document ID: 1YEAR",
            )
        )
        + "_" * 60
        + "\n\nContact ProQuest"
    },
    "proquest-french": {
        "a.txt": each(
            PROQUEST.format(
                "Auteur: Quelqu'un",
                "Résumé: TEXT\n\nSujet: Pêche\n\nDate de publication: 4 mai YEAR\n\nID de document ProQuest: 1YEAR",
            )
        )
    },
    "europresse": {
        "a.html": each(
            "<article><header><span class='DocPublicationName'>Gazette</span><span class='DocHeader'>Eaux et forêts, "
            "mardi 1 mai YEAR - 5 mots, p. 4</span></header><section><div class='DocText clearfix'><p>TEXT</p></div>"
            "</section><div>Certificat émis le 3 mars 2024</div></article>"
        )
    },
    "factiva-xml": {
        "a.xml": "<ppsArticleResponse xmlns='urn:x'>"
        + each(
            "<ppsarticle><article><accessionNo>YEAR</accessionNo><copyright>Press</copyright><leadParagraph/><tailParagraphs>"
            "<paragraph>TEXT</paragraph></tailParagraphs><publicationDate><date>YEAR-05-04</date></publicationDate>"
            "</article></ppsarticle>"
        )
        + "</ppsArticleResponse>"
    },
    "jats": files(
        "bYEAR0.xml",
        "<article><front><article-meta><pub-date><month>5</month><year>YEAR</year></pub-date></article-meta></front>"
        "<body><sec><title>Methods</title><p>TEXT <xref>Cited</xref></p></sec></body><back>Cited</back></article>",
    ),
    "iramuteq": {"a.txt": each("**** *annee_YEAR *sexe_f\n-*theme_eau\nTEXT\n\n")},
    "alceste": {"a.txt": each("0001 *date_YEAR-05-04\nTEXT\n")},
    "parlamint": files("YEAR/sYEAR0.txt", "uYEAR\tTEXT [[Applause]]\n")
    | files("YEAR/sYEAR0-meta.tsv", "Text_ID\tID\tDate\tBody\ns\tuYEAR\tYEAR-05-04\tLower house\n")
    | {"00README.txt": "About"},
    "parlamint-conllu": {"s.conllu": "".join(f"# newdoc id = u{y}\n{tokens(t, CONLLU)}\n" for y, t in BOTH)}
    | {"s-meta.tsv": "ID\tDate\n" + each("uYEAR\tYEAR-05-04\n")},
    "conllu": {f"{y}.txt": f"# sent_id = 1\n# text = {t}\n{tokens(t, CONLLU)}\n" for y, t in BOTH},
    "conllu-documents": {
        "a.conllu": "".join(f"# newdoc\n# date = {y}\n{tokens(t, CONLLU)}\n" for y, t in BOTH)
    },
    "treetagger": {f"{y}.txt": tokens(t, "{word}\tNN\tlemma\n") for y, t in BOTH},
    "vertical": {
        "a.vrt": "".join(
            f'<text year="{y}">\n<s>\n' + tokens(t, "{word}\tNN\n") + "</s>\n</text>\n" for y, t in BOTH
        )
    },
    "captions": {
        "2018.srt": "1\n00:00:01,000 --> 00:00:02,000\n<i>Otters swim</i>\n\n2\n00:00:02,000 --> 00:00:03,000\n"
        "{\\an8}past the café\n",
        "2019.vtt": "WEBVTT\nKind: captions\nLanguage: en\n\nNOTE made by hand\n\n"
        "first\n00:01.000 --> 00:02.000 align:start\n"
        " \n<v Ann>Herons<00:01.500><c> wade</c>\n\n00:02.000 --> 00:03.000\nHerons wade\nin shallow water [Music]\n",
    },
    "markdown": {
        "a.md": f"---\ntitle: Birds: a note\ndate: 2018-05-04\ntags:\n  - river\n---\n{A}",
        "b.qmd": f'+++\ndate = "2019-05-04"\n+++\n\n{B}',
    },
    "tei-entities": {
        f"{name}.xml": f"<!DOCTYPE TEI SYSTEM 'tei.dtd' [<!ENTITY longs 's'>]><TEI>"
        "<teiHeader><sourceDesc><bibl><author>A "
        f"<date>1950-2022</date></author><date>{year}</date></bibl></sourceDesc></teiHeader><text><p xml:id='a'>"
        f"{text.replace('s', '&longs;').replace('é', '&eacute;')}</p><p xml:id='a'>&unknown;</p></text></TEI>"
        for name, (year, text) in zip("ab", BOTH, strict=True)
    },
    "latex": {
        "a.bib": r"@misc{a, year=2018, abstract={\href{https://example.org/a_b%20c}{Otters} \texttt{swim} \mbox{past} "
        r"\textsf{the} caf\'e \cite{x}}} "
        r"@misc{b, year=2019, abstract={\textsc{Herons} \mine{wade} in shallow water \url{x}}}"
    },
    "mbox-bare-separators": {
        "a.mbox": each("From \nFrom: a@example.org\nDate: 4 May YEAR 10:00 +0000\n\nTEXT\n\n")
    },
    "mail-bad-headers": {
        "a.mbox": each(
            'From a Sat Jan 13 10:00:00 YEAR\nFrom: "a" <\nTo: a@[\nMessage-ID: <[>\n'
            "Date: 99 May 99999999999\n\nTEXT\n\n"
        )
    },
    "telegram-controls": {
        "result.json": json.dumps(
            {"messages": [{"date": f"{y}-05-04", "from_id": "u", "text": t} for y, t in BOTH]}
        )
        .replace(" swim", "\x0b swim")
        .replace(" wade", "\\x01 wade")
    },
}


@pytest.mark.parametrize("case", LAYOUTS)
def test_every_layout_gives_its_texts_and_years(case, read):
    assert read(LAYOUTS[case])[0] == BOTH


def test_a_speaker_or_a_town_in_capitals_is_no_field(read):
    saved = nexis(
        "May 4, YEAR",
        "Headline",
        "LENGTH: 5 words",
        "DELHI: Rain fell.",
        "ANN: Well --",
        "BO: Yes.",
        "LOAD-DATE: 2024",
    )
    assert read(saved)[0][0] == (2018, "DELHI Rain fell ANN Well BO Yes")


def test_a_speaker_in_proquest_s_text_is_no_field(read):
    rest = "Full text: Rain fell.\n\nAnn: Well.\n\nAnn: Yes.\n\n"
    rest += "Topic: Rain\n\nPublication year: 2018\n\nProQuest document ID: 1"
    assert read({"a.txt": PROQUEST.format("Author: Bo", rest)})[0] == [(2018, "Rain fell Ann Well Ann Yes")]


def test_a_word_of_two_parts_is_counted_once(read):
    rest = "\t_" * 8 + "\n"
    assert read({"2018.conllu": f"1-2\tdel{rest}1\tde{rest}2\tel{rest}3\trío{rest}"})[0] == [
        (2018, "del río")
    ]


def test_one_markdown_file(read):
    assert read({"a.md": LAYOUTS["markdown"]["a.md"]})[0] == BOTH[:1]


YEARS = range(2015, 2020)
LONG = f"{A} and {B}"


def test_a_page_of_dated_articles_is_split(read):
    page = "".join(
        f"<article><time datetime='{year}-05-04'>May</time><p>{LONG}</p></article>" for year in YEARS
    )
    assert read({"a.html": page})[0] == [(year, LONG) for year in YEARS]


def test_a_post_s_comments_are_not_articles(read):
    comment = "<article class='comment-body'><time datetime='{}-05-04'></time>{}</article>"
    page = f"<article>{A}</article>" + "".join(comment.format(year, LONG) for year in YEARS)
    assert len(read({"2018-01-13.html": page})[0]) == 1


def test_a_page_s_teasers_are_not_its_articles(read):
    teasers = "".join(f"<article><time datetime='{year}-05-04'></time>More</article>" for year in YEARS)
    assert len(read({"2018-01-13.html": f"<article><p>{LONG}</p></article>{teasers}"})[0]) == 1


@pytest.mark.parametrize(
    "dateline", ["Friday, May 4, {}", "Date: 14/05/{}", "{}年05月04日", "The Gazette, 4 May {}, p. 4"]
)
def test_many_dated_articles_in_an_unknown_layout_are_never_one_text(dateline, read):
    saved = {"search 2024-05-17.txt": "".join(f"{dateline.format(year)}\n\n{LONG}.\n\n" for year in YEARS)}
    with pytest.raises(ChronotopicsError, match=r"--format dated.*--format text"):
        read(saved)
    assert read(saved, format="dated")[0] == [(year, LONG) for year in YEARS]
    assert len(read(saved, format="text")[0]) == 1


@pytest.mark.parametrize("line", ["4 May {}\n", f"{LONG} under the act of\nMarch 3, {{}}.\n\n"])
def test_dates_in_a_list_or_in_sentences_do_not_divide_a_text(line, read):
    assert len(read({"2020.txt": LONG + "\n\n" + "".join(map(line.format, YEARS))})[0]) == 1


def test_every_part_of_a_message_is_read_once(read):
    message = EmailMessage()
    message["Date"] = "4 May 2018 10:00 +0000"
    message.set_content(A)
    message.add_alternative(f"<p>{A}</p>", subtype="html")
    message.add_attachment(b"picture", "image", "png", disposition="inline")
    message.add_attachment(B, disposition="inline")
    message.add_attachment("Minutes", filename="minutes.txt")
    assert read({"a.eml": message.as_bytes()})[0] == [(2018, f"{A} {B}")]


@pytest.mark.parametrize(
    "saved",
    [
        {
            "a.bib": each("@misc{aYEAR, year=YEAR, abstract={TEXT}}\n")
            + "@misc{c, year=2019, abstract={"
            + "{" * 900
            + "a"
            + "}" * 902
        },
        {
            "a.json": json.dumps(
                {
                    "messages": [
                        *({"date": f"{y}-05-04", "from_id": "u", "text": t} for y, t in BOTH),
                        {"text": 7},
                    ]
                }
            )
        },
        {
            "a.json": json.dumps(
                [
                    *({"title": "T", "issued": {"date-parts": [[y]]}, "abstract": t} for y, t in BOTH),
                    {"author": [7]},
                ]
            )
        },
    ],
    ids=["bibtex", "telegram", "csl"],
)
def test_one_bad_record_is_set_aside_with_its_reason(saved, read):
    found, rows = read(saved)
    assert found == BOTH
    assert rows.reasons[2].startswith("a record that cannot be read")
