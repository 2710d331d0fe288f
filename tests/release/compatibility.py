"""Finds the changes between two OpenAPI documents that break a client of the first."""

LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")


def find_breaking_changes(released, current):
    released_schemas, schemas = (doc["components"]["schemas"] for doc in (released, current))
    comparer = SchemaComparer(released_schemas, schemas)
    for name in released_schemas.keys() - schemas.keys():
        yield f"schema {name}: removed"
    for route, operations in released["paths"].items():
        for method, operation in operations.items():
            path = f"{method.upper()} {route}"
            if current_operation := current["paths"].get(route, {}).get(method):
                yield from compare_operations(operation, current_operation, path, comparer)
            else:
                yield f"{path}: removed"


def compare_operations(old, new, path, comparer):
    if old["operationId"] != new["operationId"]:
        yield f"{path}: operation id {old['operationId']} changed"
    yield from comparer.compare(build_input_schema(old), build_input_schema(new), path, True)
    for status, response in old["responses"].items():
        if status not in new["responses"]:
            yield f"{path} {status}: removed"
            continue
        bodies = (get_bodies(response), get_bodies(new["responses"][status]))
        schemas = ({"properties": properties} for properties in bodies)
        yield from comparer.compare(*schemas, f"{path} {status}", False)


def get_bodies(message):
    """Return the schemas of a request body or a response, by media type."""
    return {name: body.get("schema", {}) for name, body in message.get("content", {}).items()}


def build_input_schema(operation):
    """Represent the parameters and the request body as the properties of one object."""
    body = operation.get("requestBody", {})
    inputs = {f"{item['in']}:{item['name']}": item for item in operation.get("parameters", [])}
    inputs["body"] = body | {"schema": {"properties": get_bodies(body)}}
    return {
        "properties": {name: item["schema"] for name, item in inputs.items()},
        "required": [name for name, item in inputs.items() if item.get("required")],
    }


def get_variants(schema):
    """Return the members of a union by type or schema name. Any other schema has one."""
    variants = schema.get("anyOf") or schema.get("oneOf") or [schema]
    return {
        variant.get("$ref", "").rpartition("/")[2]
        or f"{variant.get('type', 'any')} {variant.get('format', '')}".strip(): variant
        for variant in variants
    }


def get_enum_values(schema):
    return schema.get("enum") or ([schema["const"]] if "const" in schema else [])


class SchemaComparer:
    """An input may accept more than before. An output may gain fields and enum values."""

    def __init__(self, old_schemas, new_schemas):
        self.old_schemas, self.new_schemas = old_schemas, new_schemas
        self.visited = set()

    def compare(self, old, new, path, is_input):
        old_variants, new_variants = get_variants(old), get_variants(new)
        is_widened = new_variants.keys() - old_variants.keys()
        if old_variants.keys() - new_variants.keys() or (is_widened and not is_input):
            yield f"{path}: type changed from {list(old_variants)} to {list(new_variants)}"
            return
        for name, variant in old_variants.items():
            if "$ref" not in variant:
                yield from self.compare_variants(variant, new_variants[name], path, is_input)
            elif (name, is_input) not in self.visited:
                self.visited.add((name, is_input))
                schemas = (self.old_schemas[name], self.new_schemas.get(name, {}))
                yield from self.compare(*schemas, name, is_input)

    def compare_variants(self, old, new, path, is_input):
        for name, field in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.compare(field, new["properties"][name], f"{path}.{name}", is_input)
            else:
                yield f"{path}.{name}: removed"
        for keyword in ("items", "additionalProperties"):
            if isinstance(old.get(keyword), dict):
                yield from self.compare(old[keyword], new.get(keyword) or {}, f"{path}[]", is_input)
        if new_values := get_enum_values(new):
            for value in get_enum_values(old):
                if value not in new_values:
                    yield f"{path}: value {value} removed"
        old_required, new_required = (set(schema.get("required", [])) for schema in (old, new))
        if is_input:
            yield from (f"{path}.{name}: now required" for name in new_required - old_required)
            yield from compare_constraints(old, new, path)
        else:
            yield from (f"{path}.{name}: now optional" for name in old_required - new_required)


def compare_constraints(old, new, path):
    if get_enum_values(new) and not get_enum_values(old):
        yield f"{path}: now an enum"
    for keywords, sign in ((LOWER_BOUNDS, 1), (UPPER_BOUNDS, -1)):
        for keyword in keywords:
            if keyword in new and (keyword not in old or sign * (new[keyword] - old[keyword]) > 0):
                yield f"{path}: {keyword} tightened"
