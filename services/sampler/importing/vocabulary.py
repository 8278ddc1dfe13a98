"""The words that tools and people use for the parts of a graph. Reading one more tool mostly means adding to these.

Headings match whatever their letter case and spacing. `a.b` is the field `b` of a JSON object `a`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .options import Layout

Words = tuple[str, ...]


def _words(text: str) -> Words:
    return tuple(text.split())


def _pairs(text: str) -> tuple[tuple[str, str], ...]:
    return tuple((first, second) for first, _, second in (pair.partition("/") for pair in text.split()))


# Tables of triples

TRIPLE_ENDS = _pairs("""
    subject/object head/tail s/o h/t subj/obj sub/obj subjekt/objekt sujet/objet sujeto/objeto soggetto/oggetto
    sujeito/objeto субъект/объект 头实体/尾实体 主语/宾语 主体/客体 实体1/实体2 主語/目的語
""")
EDGE_ENDS = _pairs("""
    node1/node2 entity1/entity2 arg1/arg2 e1/e2 ent1/ent2 entity_a/entity_b node_a/node_b source/target src/dst
    src/tgt source/destination from/to _start/_end :start_id/:end_id ~from/~to _from/_to start_node/end_node
    start_entity/end_entity start_id/end_id x_index/y_index x_id/y_id x_name/y_name
    em1Text/em2Text
""")
"""The ends are recognised as a pair, because `source` alone may as well be a passage."""
END_SUFFIXES = ("", *_words("_id _uri _iri _curie _entity _node _node_id _entity_id _node_uuid _name _entity_name"))
END_SUFFIXES += _words("_node_name _label _text")

PREDICATES = _words("""
    predicate predicate_id relation relationship.type relationship p r pred rel property edge verb metaedge interaction
    prädikat prédicat predicado predicato relación relação предикат отношение 关系 谓语 述語
""")
PREDICATE_SUFFIXES = ("", "_type", "_name", "_label", "_text")
EDGE_TYPES = _words("label labelE type _type :type ~label link_type kind name")
"""The predicate of an edge list. Beside `subject` and `object`, `label` is as likely to be a verdict."""
GENERIC_PREDICATES = _words("RELATES_TO RELATED RELATED_TO RELATION RELATIONSHIP REL DIRECTED")
"""Types under which a property graph files every edge, while one of these properties holds the real predicate."""
PREDICATE_PROPERTIES = _words("predicate relation relationship properties.name properties.type")

PASSAGES = _words("text sentence passage sent sentText source_text context page_content content chunk_text evidence")
ROLES: Mapping[str, Words] = {
    "id": ("id", "triple_id"),
    "description": ("description", "fact", "relationship_description"),
    "confidence": ("confidence", "score", "conf", "probability", "confidence_score"),
    "source": ("source", "source_id", "chunk_id"),
    "chunks": _words("text_unit_ids triplet_source_id chunk_ids"),
    "text": PASSAGES,
    "document": ("document_id", "doc_id"),
    "subject_mention": ("subject_mention",),
    "object_mention": ("object_mention",),
    "negated": ("negated", "negation", "is_negated", "predicate_modifier"),
    "directed": ("directed", "is_directed", "parent.directed"),
    "undirected": ("undirected",),
}
TOKENS = _words("tokens token words sents sentences")
"""A document's text as a list."""
DOCUMENT_ROLES: Mapping[str, Words] = {
    "text": (*PASSAGES, *_words("source.page_content source.text chunk document input paragraph abstract"), *TOKENS),
    "source": _words("chunk_id id idx doc_id document_id source.id source.metadata.source source title key"),
    "document": _words("doc_id document_id metadata.source source.metadata.source parent.id parent.title"),
}
"""The fields of a JSON object that has triples inside it."""
QUALIFIERS = _words("""
    qualified_predicate polarity modality condition point_in_time start_time end_time start_date end_date valid_from
    valid_to valid_until valid_at invalid_at since until unit
""")
"""Also any heading that ends in `qualifier` or `qualifiers`."""
NO_RELATION = "no_relation"
"""What a relation classifier says of a pair that it found unrelated."""
DIRECTIONS = ("directed", "undirected", "mixed", "mutual")
STYLES = _words("color colour shape style arrows")
"""Columns of an edge list that hold words, and yet are no predicate."""

# Tables of nodes and of passages

NODE_IDS = _words(":id _id ~id id node_id entity_id node_index identity uuid uri iri curie qid key parent.key index")
NODE_NAMES = _words("name title entity_name node_name display_name pref_label lbl surfaceform entity")
ENTITY_KINDS = frozenset(
    _words("""
    person per people organization organisation org company location loc place gpe city country date event concept
    product entity thing element misc 人物 人 组织 机构 公司 地点 城市 国家 事件 概念
""")
)
"""Types that are common enough to tell that a `label` is no name, even in a small graph."""
NODE_NAME_PROPERTIES = _words("properties.label properties.id fileName properties.path properties.value")
NODE_ROLES: Mapping[str, Words] = {
    "type": _words("labels _labels :label ~label labelV entity_type node_type type category kind"),
    "description": ("description", "summary", "definition"),
    "text": ("text", "content", "page_content", "original_text"),
    "alias": ("uuid", "properties.id"),
    "document": ("ref_doc_id", "document_id", "fileName"),
    "chunks": ROLES["chunks"],
}
SOURCE_ROLES: Mapping[str, Words] = {
    "id": ("id", "source", "source_id", "chunk_id", "parent.key"),
    "text": ("text", "content", "page_content", "chunk"),
    "document": _words("document document_id document_ids doc_id full_doc_id"),
}
MENTION_ROLES: Mapping[str, Words] = {
    "id": ("id", "mention_id"),
    "entity": ("entity", "entity_id"),
    "surface": ("surface", "mention"),
    "source": ("source", "source_id"),
    "start": ("start",),
    "end": ("end",),
}

# The names of files, and of lists in JSON

EDGE_LISTS = _words(
    "triples triplets edges links relationships rels relations extracted_triples graph_dict bindings data rows"
)
TRIPLE_LISTS = ("triples", "triplets")
"""A model may call the list one of these in one answer and the other in the next, in any letter case."""
OTHER_LISTS = ("relations", "relationships")
"""Or one of these, which beside a list of triples mean something else."""
TRIPLE_HINTS = _words("tripl tuple spo relation fact edge kg graph extract output predict result")
"""Lists of three cells are taken for triples only under a key that holds one of these."""
NODE_LISTS = _words("nodes entities vertices vertexSet resultNodes")
SOURCE_LISTS = _words("sources chunks text_units kv_store_text_chunks")

# What a pipeline stores about its own work

CHUNK_TYPES = _words("Chunk __Chunk__ text_chunk TextChunk DocumentChunk TextUnit")
"""No graph is about these, so a mention that leads to one is no claim, even if its text was not exported."""
PASSAGE_TYPES = (*CHUNK_TYPES, "Episodic", "Text")
DOCUMENT_TYPES = _words("Document __Document__ TextDocument")
GROUP_TYPES = _words("Community __Community__ Saga Finding")
ENTITY_TYPES = _words("__Entity__ Entity")
"""A node with one of these was extracted, even if it is also a `Document` or a `Community`."""
MENTION_LINKS = _words("MENTIONS HAS_ENTITY FROM_CHUNK MENTIONED_IN EXTRACTED_FROM CONTAINS_ENTITY SOURCE")
GROUP_LINKS = _words("IN_COMMUNITY HAS_MEMBER")
STRUCTURE_LINKS = _words("""
    PART_OF FROM_DOCUMENT HAS_CHUNK FIRST_CHUNK NEXT_CHUNK SIMILAR PARENT_COMMUNITY HAS_FINDING HAS_EPISODE
""")


@dataclass(frozen=True)
class Tool:
    """How one tool's table of edges departs from the usual words."""

    layout: Layout
    marks: Words = ()
    """The headings by which it is recognised."""
    roles: Mapping[str, Words] = field(default_factory=dict)
    scores: Words = ()
    untyped: bool = False
    """An edge may have no predicate."""
    internal_ids: bool = False
    """Its nodes' ids mean nothing outside one export, so a node goes by its name."""


_APOC = {"subject": ("start",), "object": ("end",)}
_CYPHER = {"subject": ("r.start",), "predicate": ("r.type",), "object": ("r.end",)}
_LIGHTRAG = {"chunks": ("source_id",), "source": ()}
TOOLS = (
    Tool("graphrag", _words("source target description text_unit_ids"), scores=("weight",), untyped=True),
    Tool("neo4j", _words("_id _start _end _type"), {"predicate": ("_type",), "id": ()}, internal_ids=True),
    Tool("neo4j", _words("type label start end"), {**_APOC, "predicate": ("label",)}, internal_ids=True),
    Tool("neo4j", _words("start.labels relationship.type end.labels"), _APOC, internal_ids=True),
    Tool("neo4j", _words("r.start r.type r.end"), _CYPHER, internal_ids=True),
    Tool("neo4j", _words(":start_id :end_id"), {"predicate": (":type",), "id": ()}),
    Tool("kgtk", _words("node1 label node2")),
    Tool("lightrag", _words("src_id tgt_id description"), _LIGHTRAG, scores=("weight",), untyped=True),
    Tool("table", _words("fact episodes"), {"chunks": ("episodes",)}),  # Graphiti
)
XML_TOOLS = (
    Tool("lightrag", ("source_id",), _LIGHTRAG, scores=("weight",), untyped=True),
    Tool("graphml", scores=("weight",), untyped=True),
)

POSITIONS: Mapping[str, Words] = {
    "headerless": ("subject", "predicate", "object", "confidence"),
    "openie": ("confidence", "subject", "predicate", "object"),
    "openke": ("subject", "object", "predicate"),
    "conceptnet": ("id", "predicate", "subject", "object"),
}
"""The roles of the columns in files that have no header."""
