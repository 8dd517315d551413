"""Writes sample files in the formats that Carob only reads."""

import struct


class TypedstreamWriter:
    """Writes NSArchiver's format. Each method appends to the stream, so calls are in stream order."""

    def __init__(self, byte_order="<"):
        self.byte_order = byte_order
        self.strings = []
        self.references = []
        self.output = b"\x04\x0b" + (b"streamtyped" if byte_order == "<" else b"typedstream")
        self.write_integer(1000)

    def write_integer(self, value):
        for tag, code, minimum, maximum in [(b"", "b", -110, 127), (b"\x81", "h", -(2**15), 2**15 - 1), (b"\x82", "i", -(2**31), 2**31 - 1)]:
            if minimum <= value <= maximum:
                self.output += tag + struct.pack(self.byte_order + code, value)
                return
        self.output += b"\x87" + struct.pack(self.byte_order + "q", value)

    def write_sized_bytes(self, content):
        self.write_integer(len(content))
        self.output += content

    def write_shared_string(self, text):
        if text in self.strings:
            return self.write_integer(self.strings.index(text) - 110)
        self.strings.append(text)
        self.output += b"\x84"
        self.write_sized_bytes(text.encode())

    def write_class(self, chain):
        for name, version in chain:
            if (name, version) in self.references:
                return self.write_integer(self.references.index((name, version)) - 110)
            self.references.append((name, version))
            self.output += b"\x84"
            self.write_shared_string(name)
            self.write_integer(version)
        self.output += b"\x85"

    def write_group(self, encoding, *values):
        """Writes `values` by their Python types. Bytes are copied as they are."""
        self.write_shared_string(encoding)
        for value in values:
            if value is None:
                self.output += b"\x85"
            elif isinstance(value, bytes):
                self.output += value
            elif isinstance(value, int):
                self.write_integer(value)
            elif isinstance(value, float):
                self.output += b"\x83" + struct.pack(self.byte_order + ("d" if "d" in encoding else "f"), value)
            elif isinstance(value, str) and encoding == "+":
                self.write_sized_bytes(value.encode())
            elif isinstance(value, str):
                self.references.append(None)
                self.output += b"\x84"
                self.write_shared_string(value)
            elif value in self.references:
                self.write_integer(self.references.index(value) - 110)
            else:
                self.references.append(value)
                self.output += b"\x84"
                self.write_class(value.chain)
                for group in value.groups:
                    self.write_group(*group)
                self.output += b"\x86"
        return self.output


class StreamObject:
    """An object of a typedstream. `names` lists its class and superclasses, and each group starts with its encoding."""

    def __init__(self, names, *groups, version=0):
        self.chain = [(name, version if index == 0 else 0) for index, name in enumerate([*names.split(), "NSObject"])]
        self.groups = list(groups)


def make_string(text):
    return StreamObject("NSString", ("+", text), version=1)


def make_number(encoding, value, names="NSNumber NSValue", extra=()):
    return StreamObject(names, ("*", encoding), (encoding, value, *extra))


def make_array(*members, names="NSArray"):
    return StreamObject(names, ("i", len(members)), *[("@", member) for member in members])


def make_dictionary(**entries):
    members = [member for key, value in entries.items() for member in (make_string(key), value)]
    return StreamObject("NSDictionary", ("i", len(entries)), *[("@", member) for member in members])


def make_data(content, names="NSData"):
    return StreamObject(names, ("i", len(content)), (f"[{len(content)}c]", content))


def encode_typedstream(root, byte_order="<"):
    return TypedstreamWriter(byte_order).write_group("@", root)


def build_foundation_object():
    """Returns a dictionary with a value of each Foundation class, and an object that refers to itself."""
    url = StreamObject("NSURL", ("c", b"\0"), ("@", make_string("https://example.com/a/")))
    node = StreamObject("Node Base", ("if{Pair=s[2S]}*", -70000, 0.5, 300, 1, -1, "label"), version=7)
    node.groups += [("@@", node, None), ("BC", b"\1\xff")]
    return make_dictionary(
        text=make_string("héllo 😀" + "." * 200),
        reserved=make_string("$null"),
        mutable=StreamObject("NSMutableString", ("+", b"\x06\xff\xfeh\0i\0"), version=1),
        numbers=make_array(make_number("q", 2**40), make_number("Q", -1), make_number("d", 0.1), make_number("c", b"\x85")),
        date=StreamObject("NSDate", ("d", 86400.5)),
        data=make_data(b"\0\1\2", "NSMutableData NSData"),
        url=StreamObject("NSURL", ("c", b"\1"), ("@", url), ("@", make_string("b"))),
        null=StreamObject("NSNull"),
        set=make_array(make_string("member"), names="NSMutableSet NSSet"),
        counted=StreamObject("NSCountedSet", ("I", 1), ("@", make_string("twice")), ("I", 2)),
        indexes=StreamObject("NSIndexSet", ("I", 2), ("II", 1, 2), ("II", 200, 1)),
        range=make_number("{_NSRange=QQ}", 3, "NSValue", [4]),
        size=make_number("{_NSSize=ff}", 612, "NSValue", [0.5]),
        styled=StreamObject(
            "NSAttributedString",
            ("@", make_string("abcd")),
            ("iI", 1, 1),
            ("@", make_dictionary(bold=make_number("i", 1))),
            ("iI", 2, 2),
            ("@", make_dictionary()),
            ("iI", 1, 1),
        ),
        nodes=make_array(node, node),
    )


def encode_nib_archive(objects):
    """Encodes a list of (class name, values), in which a value is (key, type, encoded bytes)."""

    def encode_integer(value):
        return bytes([value | 0x80]) if value < 0x80 else bytes([value & 0x7F]) + encode_integer(value >> 7)

    keys = list(dict.fromkeys(key for _, values in objects for key, _, _ in values))
    classes = list(dict.fromkeys(name for name, _ in objects))
    object_table, value_table = [], []
    for name, values in objects:
        object_table.append(b"".join(map(encode_integer, (classes.index(name), len(value_table), len(values)))))
        for key, value_type, content in values:
            size = encode_integer(len(content)) if value_type == 8 else b""
            value_table.append(encode_integer(keys.index(key)) + bytes([value_type]) + size + content)
    key_table = [encode_integer(len(key)) + key.encode() for key in keys]
    class_table = [encode_integer(len(name) + 1) + b"\x80" + name.encode() + b"\0" for name in classes]
    header, body = b"NIBArchive" + struct.pack("<II", 1, 10), b""
    for table in (object_table, key_table, value_table, class_table):
        header += struct.pack("<II", len(table), 50 + len(body))
        body += b"".join(table)
    return header + body


def build_nib_archive():
    def refer(key, index):
        return (key, 10, struct.pack("<I", index))

    inlined, empty_key = ("NSInlinedValue", 5, b""), "UINibEncoderEmptyKey"
    view_values = [("tag", 0, b"\xff"), ("tag", 1, b"\0\1"), ("hidden", 4, b""), ("alpha", 6, struct.pack("<f", 0.5))]
    return encode_nib_archive(
        [
            ("NSObject", [refer("views", 1), refer("names", 4)]),
            ("NSMutableArray", [inlined, refer(empty_key, 2)]),
            ("UIView", [*view_values, refer("title", 3), ("parent", 9, b""), ("$class", 3, bytes(8)), (empty_key, 5, b"")]),
            ("NSString", [("NS.bytes", 8, "Café".encode())]),
            ("NSDictionary", [inlined, refer(empty_key, 3), refer(empty_key, 5)]),
            ("NSNumber", [("NS.dblval", 7, struct.pack("<d", 2.5))]),
        ]
    )


class BookmarkWriter:
    """Writes the items of a bookmark. Each method returns the offset of its item."""

    def __init__(self):
        self.body = b""

    def get_next_offset(self):
        return 4 + len(self.body)

    def add_item(self, item_type, content=b""):
        offset = self.get_next_offset()
        self.body += struct.pack("<II", len(content), item_type) + content + bytes(-len(content) % 4)
        return offset

    def add_string(self, text):
        return self.add_item(0x101, text.encode())

    def add_container(self, *offsets, item_type=0x601):
        return self.add_item(item_type, struct.pack(f"<{len(offsets)}I", *offsets))

    def to_bytes(self, entries, is_alias_file=False):
        table = struct.pack("<IIIII", 12 + 12 * len(entries), 0xFFFFFFFE, 1, 0, len(entries))
        table += b"".join(struct.pack("<III", key, offset, 0) for key, offset in entries.items())
        body = struct.pack("<I", self.get_next_offset()) + self.body + table
        if is_alias_file:
            return b"book\0\0\0\0mark\0\0\0\0" + struct.pack("<IIII24x", 56, 56, len(body), 0x10040000) + body
        return b"book" + struct.pack("<III32x", 48 + len(body), 0x10040000, 48) + body


def build_bookmark(is_alias_file=False):
    writer = BookmarkWriter()
    name = writer.add_string("é.txt")
    entries = {
        0x1004: writer.add_container(writer.add_string("Users"), name),
        0x1040: writer.add_item(0x400, struct.pack(">d", 86400)),
        0x2005: writer.add_container(writer.add_item(0x901, b"file:///"), name, item_type=0x902),
        0x2011: writer.add_item(0x801, bytes(range(16))),
        0x7777: writer.add_container(name, writer.add_item(0x303, struct.pack("<i", -2)), item_type=0x701),
        0x7778: writer.add_item(0xB01, b"\1"),
        0x80000000 | writer.add_string("path"): writer.add_item(0x501),
    }
    return writer.to_bytes(entries, is_alias_file)


def build_alias(version=3):
    tags = {1: struct.pack(">I", 7), 14: b"\0\1\0x", 18: b"/dir/x", 19: b"/Volumes/Disk", 99: b"\1"}
    tagged = b"".join(struct.pack(">HH", tag, len(value)) + value + bytes(len(value) % 2) for tag, value in tags.items())
    if version == 2:
        fixed = struct.pack(">H28pI2sHI64pII4s4shhI2s10x", 0, b"Disk\xaa", 0, b"H+", 0, 7, b"x", 8, 3061238400, b"TEXT", b"ttxt", -1, -1, 0, b"")
    else:
        fixed = struct.pack(">HQ4sHIIQI14x", 0, 0, b"H+", 0, 7, 8, 3061238400 << 16, 0)
    body = fixed + tagged + b"\xff\xff\0\0"
    return struct.pack(">4xHH", 8 + len(body), version) + body
