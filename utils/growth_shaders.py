"""Fragment shaders that grow in one way each, for utils/measure."""

from collections.abc import Callable


def shader(body: str, functions: str = "") -> str:
    return ("#version 450\n#extension GL_EXT_control_flow_attributes : require\n"
            "layout(location = 0) in vec4 v;\nlayout(location = 0) out float result;\n"
            f"{functions}void main() {{\nfloat x = v.x;\n{body}result = x;\n}}\n")


def arithmetic(size: int) -> str:
    return shader("float k = 0.5;\n" +
                  "".join(f"k = cos(k + {i}.0); x = sin(x) * k + v.y;\n" for i in range(size)))


def branches(size: int) -> str:
    return shader("".join(f"if (x > {i}.5) x = sin(x + v.y);\n" for i in range(size)))


def calls(size: int) -> str:
    chain = "".join(f"float f{i + 1}(float x) {{ return sin(f{i}(x)); }}\n" for i in range(size))
    return shader(f"x = f{size}(x);\n", "float f0(float x) { return x; }\n" + chain)


def stores(size: int) -> str:
    return shader(f"float a[{size}];\n"
                  f"[[unroll]] for (int i = 0; i < {size}; ++i) a[i] = x = sin(x);\n"
                  f"x += a[{size // 2}];\n")


SHAPES: dict[str, Callable[[int], str]] = {
    "Lines of arithmetic": arithmetic,
    "Branches in a row": branches,
    "Nested calls": calls,
    "Array stores in an unrolled loop": stores,
}
