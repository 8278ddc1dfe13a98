import pytest

from kgaudit.domain.errors import TooLarge, UserError
from kgaudit.sampler.rules import reading
from kgaudit.sampler.rules.reading import is_rules_file, read_rules

PREFIXES = """@prefix : <x:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


@pytest.fixture
def save(tmp_path):
    def save(text, name="found.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def texts(path):
    return [str(rule).replace("http://www.w3.org/1999/02/22-rdf-syntax-ns#", "") for rule in read_rules(path)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_as_editors_save_it(save, encoding, newline):
    lines = ["Certain: né(X, Y) -> q(X, Y)", "", "  # a note", "certain: né(X,Y)->q(X,Y)", "p(X, Y) -> q(Y, X)"]
    path = save(newline.join(lines), encoding=encoding)
    assert texts(path) == ["certain: né(X, Y) -> q(X, Y)", "p(X, Y) -> q(Y, X)"]
    assert is_rules_file(path)


def test_a_file_in_a_windows_code_page(save):
    path = save("# Кто с кем состоит в браке\nсупруг(X, Y) -> супруг(Y, X)\n", encoding="cp1251")  # noqa: RUF001
    assert texts(path) == ["супруг(X, Y) -> супруг(Y, X)"]


def test_an_error_names_the_file_and_line(save, tmp_path):
    with pytest.raises(UserError, match=r"found\.txt, line 3: expected \)"):
        read_rules(save("# one\np(X, Y) -> q(X, Y)\np(X, Y -> q(X, Y)"))
    with pytest.raises(UserError, match=r"absent\.txt: No such file"):
        read_rules(tmp_path / "absent.txt")


def test_limits(save, monkeypatch):
    with pytest.raises(TooLarge, match="line 1: a rule may have at most 4,000 characters"):
        read_rules(save("p" * 5000 + "(X, Y) -> q(X, Y)"))
    monkeypatch.setattr(reading, "MAX_RULES", 2)
    with pytest.raises(TooLarge, match="at most 2 rules"):
        read_rules(save("@a -> @b\n@b -> @c\n@c -> @d"))


@pytest.mark.parametrize("header", ["Std Confidence\tPCA Confidence", "Standard Confidence\tPca Confidence"])
@pytest.mark.parametrize(
    "rule",
    ["?a  <owns>  ?f  ?f  <in>  New York   => ?a  <pays>  ?f", "<owns>(?a,?f) <in>(?f,New York)  => <pays>(?a,?f)"],
)
def test_amie_amid_its_log(save, header, rule):
    log = (
        f"Loading...\nKeys like k(x,y)=> equals(x,z)\nRule\tHead Coverage\t{header}\n{rule}\t0,1\t0,2\t1,0\nDone in 2 s"
    )
    assert texts(save(log)) == ['1.0: <owns>(?a, ?f) & <in>(?f, "New York") -> <pays>(?a, ?f)']


def test_amie_without_a_header_or_a_measure(save):
    assert texts(save("?a p ?b => ?b q ?a\n?a  p  ?b   => ?a  r  ?b\t0.1\t0.2\t-1.0")) == [
        "p(?a, ?b) -> q(?b, ?a)",
        "p(?a, ?b) -> r(?a, ?b)",
    ]


def test_a_broken_amie_rule_is_not_taken_for_its_log(save):
    with pytest.raises(UserError, match="line 3: cannot read"):
        read_rules(save("Started\nRule\tHead Coverage\n?a  p   => ?a  q  ?b\t0.5"))


def test_anyburl(save):
    lines = [
        "9\t3\t0.33\tnear(X,Y) <= in(X,A), in(Y,A)",
        "4\t2\t0.5\tin(X,Troy_(city),_NY) <= born(007,X)",
        "900\t9\t1.0E-2\tin(Rome,Y) <= ",
        "2\t2\t1.0\tlikes(X,me_myself_i) <= vain(X,A)",
    ]
    assert texts(save("\n".join(lines))) == [
        "0.33: in(X, A) & in(Y, A) -> near(X, Y)",
        '0.5: born("007", X) -> in(X, "Troy_(city),_NY")',
        '0.01: -> in("Rome", Y)',
        "1.0: vain(X, A) -> likes(X, X)",
    ]


@pytest.mark.parametrize(
    ("axiom", "rules"),
    [
        (":p a owl:SymmetricProperty", ["p(X, Y) -> p(Y, X)"]),
        (":p a owl:AsymmetricProperty", ["p(X, Y) -> !p(Y, X)"]),
        (":p a owl:TransitiveProperty", ["p(X, Y) & p(Y, Z) -> p(X, Z)"]),
        (":p owl:inverseOf :q", ["p(X, Y) -> q(Y, X)", "q(X, Y) -> p(Y, X)"]),
        (":p rdfs:subPropertyOf :q", ["p(X, Y) -> q(X, Y)"]),
        (":p owl:equivalentProperty :q", ["p(X, Y) -> q(X, Y)", "q(X, Y) -> p(X, Y)"]),
        (":p owl:propertyDisjointWith :q", ["p(X, Y) -> !q(X, Y)"]),
        ("[] a owl:AllDisjointProperties ; owl:members (:p :q)", ["p(X, Y) -> !q(X, Y)"]),
        (":r owl:propertyChainAxiom (:p :q)", ["p(X, Z1) & q(Z1, Y) -> r(X, Y)"]),
        (":p rdfs:domain :C ; rdfs:range :D", ['p(X, Y) -> type(X, "C")', 'p(X, Y) -> type(Y, "D")']),
        (":C rdfs:subClassOf :D", ['type(X, "C") -> type(X, "D")']),
        (":C owl:disjointWith :D", ['type(X, "C") -> !type(X, "D")']),
        (":p a owl:FunctionalProperty, owl:InverseFunctionalProperty", []),
        (":p rdfs:subPropertyOf [ owl:inverseOf :q ] ; rdfs:domain [ owl:unionOf (:C :D) ]", []),
        (":r owl:propertyChainAxiom (:p [ owl:inverseOf :q ])", []),
    ],
)
def test_axioms(save, axiom, rules):
    found = [text.replace("x:", "") for text in texts(save(f"{PREFIXES}{axiom} .", "ontology.ttl"))]
    assert found == [f"certain: {rule}" for rule in rules]


def test_an_owl_file_is_xml_or_turtle(save):
    xml = """<?xml version="1.0"?><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns:owl="http://www.w3.org/2002/07/owl#"><owl:SymmetricProperty rdf:about="x:p"/></rdf:RDF>"""
    for text in (xml, f"{PREFIXES}:p a owl:SymmetricProperty ."):
        assert texts(save(text, "family.owl", "utf-8-sig")) == ["certain: x:p(X, Y) -> x:p(Y, X)"]


def test_broken_turtle_names_its_line(save):
    with pytest.raises(UserError, match=r"ontology\.ttl, line 3"):
        read_rules(save(f"{PREFIXES}:p a nowhere:Thing .", "ontology.ttl"))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("rules.txt", "", True),
        ("ontology.ttl", "", True),
        ("out.tsv", "Rule\tHead Coverage\np(?a,?b)  => q(?a,?b)\t0.5", True),
        ("alpha-100", "9\t3\t0.33\tnear(X,Y) <= in(X,Y)", True),
        ("graph.ttl", f"{PREFIXES}:p a owl:SymmetricProperty .", False),
        ("traffic_rules.csv", "subject,predicate,object\nred -> stop,means,halt(now)", False),
        ("triples.tsv", "a => b\tis\twhat?x", False),
    ],
)
def test_telling_rules_from_triples(save, name, text, expected):
    assert is_rules_file(save(text, name)) == expected
