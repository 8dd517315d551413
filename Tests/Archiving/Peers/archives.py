#!/usr/bin/env python3
"""Judges and writes keyed archives with nothing but plistlib.

  archives.py stored LIST   each line's two files hold the same records and sharing
  archives.py values LIST   they hold equal values, in whichever layout
  archives.py read FILE     the file is the archive of two citizens of one town
  archives.py write FILE binary|xml   writes that archive
"""
import plistlib
import re
import struct
import sys
from plistlib import UID


def with_uids(value):
    if isinstance(value, dict):
        if list(value) == ["CF$UID"]:
            return UID(value["CF$UID"])
        return {key: with_uids(item) for key, item in value.items()}
    return [with_uids(item) for item in value] if isinstance(value, list) else value


def load(path):
    with open(path, "rb") as file:
        return with_uids(plistlib.load(file))


def varints(data):
    numbers, number, shift = [], 0, 0
    for byte in data:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            numbers.append(number)
            number = shift = 0
    return numbers


def meaning(record, objects):
    """A record without what the choice of layout decides."""

    def follow(value):
        return objects[value.data] if isinstance(value, UID) else value

    name = follow(record["$class"])["$classname"]
    fields = dict(record)
    if not name.startswith("NS"):
        return fields
    if re.fullmatch("NS(Mutable)?(Array|Set|OrderedSet|Dictionary)", name):
        for old, new in ("NS.object.", "NS.objects"), ("NS.key.", "NS.keys"):
            members = list(fields.get(new, []))
            while old + str(len(members)) in fields:
                members.append(fields.pop(old + str(len(members))))
            fields[new] = members
    elif re.fullmatch("NS(Mutable)?(Data|String)", name):
        (contents,) = (follow(value) for key, value in record.items() if key != "$class")
        fields = {"contents": contents.encode() if isinstance(contents, str) else contents}
    elif name == "NSURL":
        text = follow(fields["NS.relative"])
        fields["NS.relative"] = text["NS.string"] if isinstance(text, dict) else text
    elif name == "NSValue":
        for key in {"NS.pointval", "NS.sizeval", "NS.rectval"} & fields.keys():
            fields[key] = [float(text) for text in re.findall("[^{}, ]+", follow(fields[key]))]
    elif name == "NSDecimalNumberPlaceholder":
        words = struct.unpack(">8H" if fields["NS.mantissa.bo"] == 2 else "<8H", fields["NS.mantissa"])
        digits = sum(word << 16 * i for i, word in enumerate(words[: fields["NS.length"]]))
        fields = {"value": digits * 10 ** (fields["NS.exponent"] + 128), "negative": fields["NS.negative"]}
    elif name.endswith("AttributedString") and "NSAttributeInfo" in fields:
        runs = varints(follow(fields.pop("NSAttributeInfo"))["NS.data"])
        dictionaries = follow(fields["NSAttributes"])["NS.objects"]
        fields["NSAttributes"] = [dictionaries[i] for n, i in zip(runs[::2], runs[1::2]) for _ in range(n)]
    return fields | {"$class": name}


def difference(a, b, by_value):
    if not by_value and (a["$archiver"], a["$version"]) != (b["$archiver"], b["$version"]):
        return "the envelopes differ"
    pending, seen, forward, backward = [("", a["$top"], b["$top"])], set(), {}, {}
    while pending:
        path, x, y = pending.pop()
        if isinstance(x, UID) and isinstance(y, UID):
            i, j = x.data, y.data
            if (i, j) in seen:
                continue
            seen.add((i, j))
            x, y = a["$objects"][i], b["$objects"][j]
            if all(isinstance(record, dict) and "$class" in record for record in (x, y)):
                if by_value:
                    x, y = meaning(x, a["$objects"]), meaning(y, b["$objects"])
                elif (forward.setdefault(i, j), backward.setdefault(j, i)) != (j, i):
                    return f"{path}: the sharing differs"
        if isinstance(x, dict) and isinstance(y, dict):
            if x.keys() != y.keys():
                return f"{path}: the keys differ: {sorted(x.keys() ^ y.keys())}"
            pending += [(f"{path[-80:]}/{key}", x[key], y[key]) for key in x]
        elif isinstance(x, list) and isinstance(y, list) and len(x) == len(y):
            pending += [(f"{path[-80:]}/{i}", *pair) for i, pair in enumerate(zip(x, y))]
        elif repr(x) != repr(y):
            return f"{path}: {x!r:.80} became {y!r:.80}"
    return None


def citizens():
    def class_record(*names):
        return {"$classname": names[0], "$classes": [*names, "NSObject"]}

    return {
        "$archiver": "NSKeyedArchiver",
        "$version": 100000,
        "$top": {"root": UID(1)},
        "$objects": [
            "$null",
            {"$class": UID(8), "NS.objects": [UID(2), UID(3)]},
            {"$class": UID(9), "name": UID(4), "age": 23, "town": UID(6), "mentor": UID(3)},
            {"$class": UID(9), "name": UID(5), "age": -1, "town": UID(6), "mentor": UID(0)},
            "李四",
            "Wang",
            {"$class": UID(10), "name": UID(7)},
            "Suzhou",
            class_record("NSArray"),
            class_record("KACitizen"),
            class_record("KATown"),
        ],
    }


def without_uids(value):
    if isinstance(value, dict):
        return {key: without_uids(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_uids(item) for item in value]
    return {"CF$UID": value.data} if isinstance(value, UID) else value


def main(verb, path, form=None):
    if verb == "write":
        with open(path, "wb") as file:
            if form == "xml":
                return plistlib.dump(without_uids(citizens()), file)
            return plistlib.dump(citizens(), file, fmt=plistlib.FMT_BINARY)
    if verb == "read":
        return difference(citizens(), load(path), by_value=False)
    with open(path, encoding="utf-8") as file:
        pairs = [line.rstrip("\n").split("\t") for line in file]
    found = ((a, difference(load(a), load(b), verb == "values")) for a, b in pairs)
    return "\n".join(f"{name}: {fault}" for name, fault in found if fault) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
