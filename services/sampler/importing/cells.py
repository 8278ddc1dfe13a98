"""What a cell means, as SQL. Each macro takes a cheap way out for the usual case, because it runs on every row."""

from typing import NamedTuple

from . import limits
from .quoting import literal

TOO_LONG = "kgaudit: "
"""Starts the message with which a query refuses a field."""

MACROS = r"""
    -- Without the spaces around it, seen or unseen; NULL if nothing is left.
    CREATE MACRO tidy(cell) AS CASE
        WHEN cell >= '!' AND cell < '~' AND strlen(cell) = length(cell) AND NOT suffix(cell, ' ') THEN cell
        WHEN cell <> '' THEN nullif(nfc_normalize(
            regexp_replace(cell, '^[\s\pZ\x00\x{200B}\x{FEFF}]+|[\s\pZ\x00\x{200B}\x{FEFF}]+$', '', 'g')), '') END;

    -- A lone comma is a decimal mark.
    CREATE MACRO spelt_number(cell) AS CASE
        WHEN suffix(cell, '%') THEN try_cast(replace(rtrim(cell, '% '), ',', '.') AS DOUBLE) / 100
        WHEN lower(cell) IN ('true', 'false') THEN (lower(cell) = 'true')::DOUBLE
        WHEN regexp_full_match(cell, '-?\d{1,3}(,\d{3})+\.\d+') THEN replace(cell, ',', '')::DOUBLE
        WHEN regexp_full_match(cell, '-?\d{1,3}(\.\d{3})+,\d+') THEN replace(replace(cell, '.', ''), ',', '.')::DOUBLE
        ELSE try_cast(replace(cell, ',', '.') AS DOUBLE) END;

    -- A minus sign, and the full-width digits of East Asian keyboards.
    CREATE MACRO in_ascii(cell) AS translate(
        cell, '−' || array_to_string(list_transform(range(65292, 65306), lambda code: chr(code::INT)), ''),
        '-,-./0123456789');

    CREATE MACRO number(cell) AS CASE
        WHEN cell IS NOT NULL THEN coalesce(
            try_cast(cell AS DOUBLE), spelt_number(in_ascii(tidy(cell)))) END;

    CREATE MACRO is_object(cell) AS prefix(cell, '{') AND json_valid(cell);

    -- What names a JSON object, or else all that it says.
    CREATE MACRO object_in_words(cell) AS coalesce(
        list_filter(json_extract_string(cell, ['/id', '/@id', '/identity', '/uri', '/name', '/text', '/title']),
                    lambda name: name <> '')[1],
        cell ->> '/@value',
        CASE WHEN list_has_all(['value', 'unit', 'type', 'datatype', 'xml:lang'], json_keys(cell))
             THEN nullif(concat_ws(' ', cell ->> '/value', cell ->> '/unit'), '') END,
        CASE WHEN list_has_all(['label', 'type'], json_keys(cell)) THEN cell ->> '/label' END,
        regexp_replace(regexp_replace(cell, '("):|(,)"', '\1: \2', 'g').replace(': ,', ', '), '[{}"]', '', 'g'));

    -- A cell that may be a JSON object or list, as a person would write it.
    CREATE MACRO in_words(cell) AS CASE
        WHEN is_object(cell) THEN object_in_words(cell)
        WHEN prefix(cell, '[') AND json_valid(cell) THEN array_to_string(list_transform(
            json_extract_string(cell, '$[*]'),
            lambda item: CASE WHEN is_object(item) THEN object_in_words(item)
                              WHEN prefix(item, '["') THEN trim(item, '[]"').replace('","', ' ') ELSE item END), ', ')
        ELSE cell END;

    -- NULL if the cell says neither yes nor no.
    CREATE MACRO truth(cell) AS CASE
        WHEN lower(trim(cell::VARCHAR)) IN ('true', 't', '1', '1.0', 'yes', 'y', 'not', 'negated', 'wahr', 'vrai')
            THEN true
        WHEN lower(trim(cell::VARCHAR)) IN ('false', 'f', '0', '0.0', 'no', 'n', 'falsch', 'faux') THEN false END;

    -- Only of a number: as a name, NA is Namibia or sodium.
    CREATE MACRO is_missing(cell) AS
        coalesce(lower(tidy(cell)) IN ('na', 'n/a', '#n/a', 'nan', 'null', 'none', '-', '\n'), true);
"""


class Field(NamedTuple):
    """An inner query does `parse`, and the outer one computes the rest from that."""

    parse: str
    value: str
    refusal: str = "NULL"
    doubt: str = "NULL"


def verbatim_field(name: str, cell: str) -> Field:
    """Offsets count every character of a source."""
    return Field(f"nullif(({cell})::VARCHAR, '') AS {name}", name)


def list_field(name: str, cell: str) -> Field:
    return Field(f"({cell})::VARCHAR[] AS {name}", name)


def flag_field(name: str, cell: str) -> Field:
    return Field(f"({cell})::BOOLEAN AS {name}", name)


def hashed_field(name: str, cell: str) -> Field:
    """A passage that many rows share is held once, apart from them."""
    return Field(f"CASE WHEN ({cell})::VARCHAR <> '' THEN md5_number(({cell})::VARCHAR) END AS {name}", name)


def text_field(name: str, cell: str) -> Field:
    return Field(f"({cell})::VARCHAR AS spelt_{name}, tidy(spelt_{name}) AS {name}", name)


def name_field(name: str, cell: str) -> Field:
    message = f"'{TOO_LONG}line ' || line || ': the {name} is longer than {limits.size(limits.FIELD_BYTES)}.'"
    refusal = f"CASE WHEN strlen({name}) > {limits.FIELD_BYTES} THEN error({message}) END"
    return text_field(name, cell)._replace(refusal=refusal)


def integer_field(name: str, cell: str) -> Field:
    return _number_field(name, cell, name, f"try_cast(number_{name} AS INT)")


def score_field(name: str, cell: str, title: str) -> Field:
    value = f"CASE WHEN isfinite(number_{name}) THEN least(greatest(number_{name}, -3e38), 3e38)::FLOAT END"
    return _number_field(name, cell, title, value)


def _number_field(name: str, cell: str, title: str, value: str) -> Field:
    spelt, remark = f"spelt_{name}", literal(f"the {title} is not a number, and was taken as missing")
    return Field(
        parse=f"nullif(({cell})::VARCHAR, '') AS {spelt}, number({spelt}) AS number_{name}",
        value=f'{value} AS "{name}"',
        doubt=f"""CASE WHEN {spelt} IS NULL OR isfinite(number_{name}) THEN NULL
                       WHEN NOT is_missing({spelt}) THEN {remark} || chr(10) || left({spelt}, 60) END""",
    )
