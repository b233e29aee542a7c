"""SemEval's XML: ``aspectTerm`` elements in 2014, and ``Opinion`` elements in 2015 and 2016."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from absa_lib.data.formats.annotated import Annotated, Annotation, check_polarity
from absa_lib.data.lines import check_text, read_lines
from absa_lib.errors import AbsaError
from absa_lib.lookup import words_touching
from absa_lib.schema import Sentence, Span
from absa_lib.text import split_words


def read_semeval(path: Path, encoding: str | None) -> Iterator[Annotated]:
    try:
        root = ElementTree.fromstring("".join(read_lines(path, encoding)).lstrip())
    except (ElementTree.ParseError, DefusedXmlException) as error:
        raise AbsaError(f"{path} is not SemEval XML: {error}") from None
    for element in root.iter("sentence"):
        try:
            sentence = split_words(check_text(element.findtext("text"), "text"))
            terms = [*element.iter("aspectTerm"), *element.iter("Opinion")]
            yield Annotated(sentence, [_annotation(t, sentence) for t in terms], element.get("id"))
        except ValueError as error:
            raise AbsaError(f"{path}, sentence {element.get('id')}: {error}") from None


def _annotation(element: Element, sentence: Sentence) -> Annotation:
    polarity = check_polarity(element.get("polarity"))
    term = element.get("term") or element.get("target", "NULL")
    if term == "NULL":
        return Annotation(None, None, polarity)
    start, end = int(element.get("from", 0)), int(element.get("to", 0))
    if (found := sentence.text[start:end]).split() != term.split() or not found.strip():
        raise ValueError(f"characters {start} to {end} are {found!r}, not {term!r}")
    return Annotation(words_touching(Span(start, end), sentence), None, polarity)
