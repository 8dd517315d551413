"""gdb pretty-printers and xmethods for Carob.

They only read memory, so they work on a core file, and they need no debug information for Carob's libraries. The
offsets below mirror the C++ layouts: Runtime/src/Classes/DebuggerSupport.h asserts those of the runtime, and
Tests/Debugger checks those of Foundation.
"""
import datetime
import decimal
import json
import struct
import uuid

import gdb
import gdb.printing
import gdb.xmethod

HEADER_SIZE, REFERENCE_COUNT = 16, 8
CLASS_ORIGINAL, CLASS_NAME, CLASS_INSTANCE_CLASS, CLASS_RECORD = 1048, 1184, 1224, 1232
CLASS_DECLARED, CLASS_HEADER_OFFSET, CLASS_IVARS = 1240, 1272, 1312
RECORD_POINTER_TYPE, TYPE_INFO = 16, 24
MEMBER_SIZE, MEMBER_TYPE, MEMBER_OFFSET = 88, 16, 24

MAX_DEPTH = 3  # Of nested objects. It bounds the output for a graph with many paths.
MAX_TEXT_SIZE = 1 << 20
CONSTANTS = ["false", "true", "null", "Array of 0", "Dictionary of 0", "Set of 0", "OrderedSet of 0", "Data of 0",
             'URL ""', "UUID " + str(uuid.UUID(int=0)), "0", "empty Value", "IndexSet {}", "IndexPath []",
             'AttributedString ""', 'Locale ""', "empty CharacterSet", "empty DateInterval", 'Unit ""', "0.0"]
COLLECTIONS = {prefix + kind for prefix in ("", "Mutable") for kind in ("Array", "Dictionary", "Set", "OrderedSet")}
COLLECTIONS.add("CountedSet")

expanding_addresses = []  # The objects whose children gdb is printing, outermost first.


def read_bytes(address, size):
    return bytes(gdb.selected_inferior().read_memory(address, size)) if size else b""


def read_fields(address, layout):
    return struct.unpack("<" + layout, read_bytes(address, struct.calcsize("<" + layout)))


def read_word(address):
    return read_fields(address, "Q")[0]


def read_name(address, size):
    return read_bytes(address, min(size, 1024)).decode(errors="replace")


def read_value(address, value_type):
    return gdb.Value(address).cast(value_type.pointer()).dereference()


def get_element_limit():
    return min(gdb.parameter("print elements") or MAX_TEXT_SIZE, MAX_TEXT_SIZE)


def read_vector(address, element_size):
    """Returns the addresses of a std::vector's elements."""
    begin, end = read_fields(address, "QQ")
    return range(begin, end, element_size)


def quote_text(text_bytes):
    return json.dumps(text_bytes.decode(errors="backslashreplace"), ensure_ascii=False)


def format_string(word):
    if word & 7:
        return quote_text(word.to_bytes(8, "little")[1:1 + ((word & 0xFF) >> 3)])
    size, unit_count = read_fields(word + HEADER_SIZE, "II")
    if unit_count == 0xFFFFFFFF:  # A MutableString, which holds a String.
        return format_string(read_word(word + 40))
    limit = get_element_limit()
    return quote_text(read_bytes(word + 40, min(size, limit))) + ("..." if size > limit else "")


def unpack_double(word):
    payload = word >> 3
    bits = payload if payload <= 1 else payload + (896 << 53)
    return struct.unpack("<d", struct.pack("<Q", bits >> 1 | (bits & 1) << 63))[0]


def format_date(seconds):
    try:
        return (datetime.datetime(2001, 1, 1) + datetime.timedelta(seconds=seconds)).isoformat() + "Z"
    except (OverflowError, ValueError):
        return f"Date {seconds!r} s after 2001"


def format_immediate(word):
    tag, payload = word & 7, word >> 3
    if tag == 1:
        return str(payload - (payload >> 60 << 61))
    if tag == 2:
        return str(payload)
    if tag == 3:
        return repr(unpack_double(word))
    if tag == 4:
        return format_string(word)
    if tag == 5:
        return format_date(unpack_double(word))
    if tag == 6:
        return f"{struct.unpack('<f', struct.pack('<I', word >> 32))[0]:.9g}"
    return CONSTANTS[payload] if payload < len(CONSTANTS) else f"<default value {payload}>"


def format_number(payload):
    layout = {1: "?", 2: "q", 3: "Q"}.get(read_fields(payload, "B")[0], "d")
    return repr(read_fields(payload + 8, layout)[0]).lower()


def format_decimal(payload):
    low, high, exponent, is_negative, is_nan = read_fields(payload, "QQi??")
    return "NaN" if is_nan else str(decimal.Decimal(f"{'-' if is_negative else ''}{high << 64 | low}E{exponent}"))


def format_data(payload):
    size, address = read_fields(payload, "QQ")
    limit = get_element_limit()
    return f"Data of {size} <{read_bytes(address, min(size, limit)).hex()}{'...' if size > limit else ''}>"


def join_limited(addresses, format_element):
    limit = get_element_limit()
    return ", ".join(map(format_element, addresses[:limit])) + ("..." if addresses[limit:] else "")


def format_index_range(address):
    location, length = read_fields(address, "QQ")
    return str(location) if length == 1 else f"{location}-{location + length - 1}"


def format_index_set(payload):
    single_range = [payload] if read_word(payload + 16) else []
    return f"IndexSet {{{join_limited(read_vector(payload + 24, 16) or single_range, format_index_range)}}}"


def format_locale(payload):
    return "Locale " + quote_text(read_name(*read_fields(payload, "QQ")).encode())


def format_measurement(payload):
    value, unit = read_fields(payload, "dQ")
    return repr(value) if unit & 7 else f"{value!r} {format_string(read_word(unit + HEADER_SIZE + 8))}"


# Each takes the address that follows the object's header.
VALUE_FORMATTERS = {
    "String": lambda payload: format_string(payload - HEADER_SIZE),
    "MutableString": lambda payload: format_string(payload - HEADER_SIZE),
    "Number": format_number,
    "Decimal": format_decimal,
    "Data": format_data,
    "CarobLocale": format_locale,
    "CarobMeasurement": format_measurement,
    "CarobUnit": lambda payload: "Unit " + format_string(read_word(payload + 8)),
    "CarobDateInterval": lambda payload: "/".join(map(format_date, read_fields(payload + 16, "dd"))),
    "Null": lambda payload: "null",
    "Date": lambda payload: format_date(read_fields(payload, "d")[0]),
    "UUID": lambda payload: f"UUID {str(uuid.UUID(bytes=read_bytes(payload, 16))).upper()}",
    "URL": lambda payload: "URL " + format_string(read_word(payload)),
    "AttributedString": lambda payload: "AttributedString " + format_string(read_word(payload)),
    "IndexSet": format_index_set,
    "IndexPath": lambda payload: f"IndexPath [{join_limited(read_vector(payload, 8), lambda at: str(read_word(at)))}]",
}


def read_class_name(class_address):
    return read_name(*read_fields(class_address + CLASS_NAME, "QQ"))


def read_type_name(type_info):
    """Returns the C++ name in a std::type_info."""
    mangled = gdb.Value(read_word(type_info + 8)).cast(gdb.lookup_type("char").pointer()).string().lstrip("*")
    return gdb.execute(f"demangle -l c++ _ZTS{mangled}", to_string=True).strip().removeprefix("typeinfo name for ")


def find_type(name):
    try:
        return gdb.lookup_type(name)
    except gdb.error:
        return None


def read_described_value(address, type_descriptor):
    """Returns the value whose type a carob::Type describes."""
    name = read_type_name(read_word(type_descriptor + TYPE_INFO))
    value_type = find_type(name)
    return read_value(address, value_type) if value_type else f"<no debug information for {name}>"


def get_type_name(value_type):
    return value_type.strip_typedefs().unqualified().tag or ""


def derives_from(value_type, base_name):
    value_type = value_type.strip_typedefs()
    return value_type.code == gdb.TYPE_CODE_STRUCT and (
        get_type_name(value_type) == base_name or
        any(field.is_base_class and derives_from(field.type, base_name) for field in value_type.fields()))


def list_declared_fields(value):
    """Yields the data members of a C++ object, inherited ones first, without those that have no storage."""
    hidden_types = ("carob::Instance", "carob::Method<", "carob::ComputedProperty<", "carob::detail::ClassMarker<")
    for field in value.type.strip_typedefs().fields():
        if not hasattr(field, "bitpos") or field.artificial or get_type_name(field.type).startswith(hidden_types):
            continue
        if field.is_base_class and derives_from(field.type, "carob::Instance"):
            yield from list_declared_fields(value[field])
        else:
            yield (f"<{field.name}>" if field.is_base_class else field.name or "<anonymous>"), value[field]


def list_object_fields(address, class_address):
    """Yields the C++ members, and then the ivars that are not in the debug information, such as a ClassBuilder's."""
    declared = read_word(class_address + CLASS_DECLARED)
    pointer_type = read_word(read_word(declared + CLASS_RECORD) + RECORD_POINTER_TYPE)
    names = set()
    if declared_type := find_type(read_type_name(pointer_type).removesuffix("*")):
        for name, value in list_declared_fields(
                read_value(address - read_word(declared + CLASS_HEADER_OFFSET), declared_type)):
            names.add(name)
            yield name, value
    for member in read_vector(class_address + CLASS_IVARS, MEMBER_SIZE):
        size, name_address = read_fields(member, "QQ")
        if (name := read_name(name_address, size)) not in names:
            yield name, read_described_value(address + read_fields(member + MEMBER_OFFSET, "q")[0],
                                             read_word(member + MEMBER_TYPE))


def list_elements(storage, width):
    """Yields the elements of an immutable collection. Keys alternate with values if `width` is 2."""
    handle_type = gdb.lookup_type("carob::Handle")
    used_count = read_fields(storage + HEADER_SIZE, "II")[1]
    index = 0
    for element in range(storage + 32, storage + 32 + 8 * width * used_count, 8 * width):
        if read_word(element):  # A removed element is nil.
            for column in range(width):
                yield f"[{index}]", read_value(element + 8 * column, handle_type)
                index += 1


class TextPrinter:
    def __init__(self, text):
        self._text = text

    def to_string(self):
        if not isinstance(self._text, str):
            return self._text
        return self._text.encode(gdb.host_charset(), "backslashreplace").decode(gdb.host_charset())


class CompositePrinter(TextPrinter):
    def __init__(self, text, address, list_children, hint=None):
        super().__init__(text)
        self._address, self._list_children, self._hint = address, list_children, hint

    def display_hint(self):
        return self._hint

    def children(self):
        # gdb prints each child while this generator is suspended, so a nested printer sees the entry.
        entry = (self._address, self._hint is None)
        expanding_addresses.append(entry)
        try:
            yield from self._list_children()
        finally:
            expanding_addresses.remove(entry)


def make_composite_printer(text, address, list_children, hint=None):
    """Omits the children of an object that encloses itself, or that is nested more than MAX_DEPTH deep."""
    if (any(address == outer for outer, _ in expanding_addresses) or
            sum(is_object for _, is_object in expanding_addresses) >= MAX_DEPTH):
        return TextPrinter(text + " {...}")
    return CompositePrinter(text, address, list_children, hint)


def make_collection_printer(address, class_name):
    is_mutable = read_fields(address + 29, "?")[0]
    storage = read_word(address + 32) if is_mutable else address
    size = 0 if storage & 7 else read_fields(storage + HEADER_SIZE, "I")[0]
    if size == 0:
        return TextPrinter(f"{class_name} of 0")
    width = 2 if class_name.endswith(("Dictionary", "CountedSet")) else 1
    return make_composite_printer(f"{class_name} of {size}", address, lambda: list_elements(storage, width),
                                  "map" if width == 2 else "array")


def make_word_printer(word, prefix=""):
    """Returns the printer for the word of a handle."""
    if word == 0 or word & 7:
        return TextPrinter(format_immediate(word) if word else "nil")
    class_address = read_word(read_word(word) + CLASS_ORIGINAL)
    if read_word(class_address + CLASS_INSTANCE_CLASS):
        return TextPrinter("class " + read_class_name(word))
    name = read_class_name(class_address)
    if name in VALUE_FORMATTERS:
        return TextPrinter(VALUE_FORMATTERS[name](word + HEADER_SIZE))
    if name in COLLECTIONS:
        return make_collection_printer(word, name)
    if name == "Value":
        type_descriptor, contents = read_fields(word + HEADER_SIZE, "QQ")
        return TextPrinter(read_described_value(contents, type_descriptor) if type_descriptor else "empty Value")
    return make_composite_printer(f"{prefix}{name} {word:#x}", word, lambda: list_object_fields(word, class_address))


def make_weak_printer(word):
    if word and not word & 7 and not 0 < read_fields(word + REFERENCE_COUNT, "I")[0] < 0x80000000:
        return TextPrinter("nil (expired)")
    return make_word_printer(word, "weak ")


def make_printer(value, name):
    if name.startswith("carob::Property<"):
        return gdb.default_visualizer(value["value_"]) or TextPrinter(value["value_"])
    if name.startswith("carob::ComputedProperty<"):
        return TextPrinter("<computed>")
    if name == "carob::Class":
        return make_word_printer(int(value["head_"]))
    if name == "carob::Selector":
        size, address = read_fields(int(value["data_"]), "QQ")
        return TextPrinter("selector " + read_name(address, size))
    if derives_from(value.type, "carob::Handle"):
        return make_word_printer(int(value["word_"]))
    if derives_from(value.type, "carob::detail::WeakHandle"):
        return make_weak_printer(int(value["word_"]))
    if derives_from(value.type, "carob::Instance") and value.address is not None:
        return make_word_printer(int(value["carobIsa_"].address))
    return None


def resolve_reference(value):
    is_reference = value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
    return value.referenced_value() if is_reference else value


class CarobPrinters(gdb.printing.PrettyPrinter):
    def __call__(self, value):
        try:
            value = resolve_reference(value)
            name = get_type_name(value.type)
            return make_printer(value, name) if name and not name.startswith("std::") else None
        except (gdb.error, OverflowError, RecursionError, ValueError):
            return None  # The value is uninitialized or optimized out, so gdb prints its raw fields.


class StandardFallbackPrinters(gdb.printing.PrettyPrinter):
    """Prints the commonest property types if libstdc++'s printers, which take precedence, are not loaded."""

    def __call__(self, value):
        try:
            value = resolve_reference(value)
            name = get_type_name(value.type)
            if name.startswith("std::__cxx11::basic_string<char,"):
                size, limit = int(value["_M_string_length"]), get_element_limit()
                text = quote_text(read_bytes(int(value["_M_dataplus"]["_M_p"]), min(size, limit)))
                return TextPrinter(text + ("..." if size > limit else ""))
            if name.startswith("std::vector<") and not name.startswith("std::vector<bool,"):
                first = value["_M_impl"]["_M_start"]
                size = int(value["_M_impl"]["_M_finish"] - first)
                return CompositePrinter(f"std::vector of length {size}", None,
                                        lambda: ((f"[{index}]", first[index]) for index in range(size)), "array")
        except (gdb.error, OverflowError, ValueError):
            pass
        return None


class AccessorWorker(gdb.xmethod.XMethodWorker):
    """Evaluates a member function without parameters, whose result is `read` of the object."""

    def __init__(self, read):
        self._read = read

    def get_arg_types(self):
        return None

    def get_result_type(self, pointer):
        return self(pointer).type

    def __call__(self, pointer):
        return self._read(pointer.dereference())


def read_ref_target(ref):
    """Converts a Ref's word, which is the address of the Instance base, to a pointer to its class."""
    word, target_type = int(ref["word_"]), ref.type.strip_typedefs().template_argument(0)
    header_offset = int(read_value(word, target_type)["carobIsa_"].address) - word if word else 0
    return gdb.Value(word - header_offset).cast(target_type.pointer())


class AccessorMatcher(gdb.xmethod.XMethodMatcher):
    """Evaluates `ref->name`, `*ref` and `ref.get()` without calling into the program."""

    def match(self, class_type, method_name):
        name = get_type_name(class_type)
        if name.startswith("carob::Ref<") and method_name in ("operator->", "get"):
            return AccessorWorker(read_ref_target)
        if name.startswith("carob::Ref<") and method_name == "operator*":
            return AccessorWorker(lambda ref: read_ref_target(ref).dereference())
        if name.startswith("carob::Property<") and method_name in ("operator->", "stored"):
            return AccessorWorker(lambda stored_property: stored_property["value_"])
        return None


def register_printers():
    """Replaces any earlier registration, since both an installed copy and an embedded one may be loaded."""
    gdb.printing.register_pretty_printer(None, CarobPrinters("carob"), replace=True)
    fallback = StandardFallbackPrinters("carob-standard-fallback")
    gdb.pretty_printers[:] = [printer for printer in gdb.pretty_printers
                              if getattr(printer, "name", None) != fallback.name] + [fallback]
    gdb.xmethod.register_xmethod_matcher(None, AccessorMatcher("carob"), replace=True)


register_printers()
