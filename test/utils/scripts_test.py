"""The parts of the scripts in utils/ that run no program. That folder must be on PYTHONPATH."""

import struct
import unittest
from xml.etree import ElementTree

import corpus
import markdown
import measure
import rules_page
import size_chart


def module(*instructions: tuple[int, int]) -> bytes:
    """From opcodes and their word counts."""
    return corpus.MAGIC + bytes(16) + b"".join(
        struct.pack("<HH", opcode, words) + bytes(4 * words - 4) for opcode, words in instructions)


class MarkdownTest(unittest.TestCase):
    def test_replaces_only_its_section(self) -> None:
        rest = "text\n" + markdown.marked("b", "kept\n")
        self.assertEqual(markdown.with_section(markdown.marked("a", "") + rest, "a", "\\1\n"),
                         markdown.marked("a", "\\1\n") + rest)
        self.assertRaisesRegex(ValueError, "begin a", markdown.section, rest, "a")

    def test_a_bar_stays_in_its_cell(self) -> None:
        self.assertEqual(markdown.table(["a"], [["x | 0"]]), "| a |\n| --- |\n| x \\| 0 |\n")


class RulesPageTest(unittest.TestCase):
    LISTING = """\
{"name":"one","instructions":"OpFMul FMix","needs":"NSZ NoFlush","summary":"x * 1 is x."}
{"name":"cl-sin","instructions":"sin","needs":"","summary":"Evaluated on constants."}
"""

    def test_lists_both_kinds_and_drops_what_was_removed(self) -> None:
        old = markdown.marked("rewrites", "") + markdown.marked("evaluations", "`removed`\n")
        page = rules_page.updated(old, rules_page.parse_rules(self.LISTING))
        self.assertIn("| `one` | x \\* 1 is x. | NSZ NoFlush | OpFMul FMix |\n", page)
        self.assertIn("**OpenCL.std** (1): `cl-sin`\n", page)
        self.assertNotIn("removed", page)


class CorpusTest(unittest.TestCase):
    def test_cuts_modules_out_of_other_data(self) -> None:
        two = module((17, 2), (54, 5), (56, 1), (54, 5), (56, 1))
        one = module((54, 5), (56, 1))
        data = b"abc" + two + one + b"more text" + corpus.MAGIC
        self.assertEqual(list(corpus.embedded_modules(data)), [two, one])

    def test_parameters_become_initialised_globals(self) -> None:
        shader = corpus.transition_shader("uniform vec2 a /* = 1, 2 */, b;\nuniform bool c; // = 1",
                                          {"a": [1, 2], "b": [0.5, 0], "c": True})
        self.assertIn("vec2 a = vec2(1, 2); vec2 b = vec2(0.5, 0);\nbool c = bool(true);", shader)

    def test_a_default_may_come_from_its_comment(self) -> None:
        self.assertIn("\nint a  = 2 ;", corpus.transition_shader("uniform int a /* = 2 */;", {}))

    def test_first_inputs_become_locals(self) -> None:
        shader = corpus.piglit_shader(
            "[compute shader]\nuniform vec2 a;\nvoid main()\n{\n}\n[test]\n"
            "uniform vec2 a 1.0 2.0\ncompute 1 1 1\nuniform vec2 a 3.0 4.0\ncompute 1 1 1\n")
        self.assertEqual(shader, "#version 450\nvoid main()\n{\n  vec2 a = vec2(1.0, 2.0);\n}\n")


class MeasureTest(unittest.TestCase):
    def test_mean_is_geometric_and_survives_zero(self) -> None:
        self.assertAlmostEqual(measure.mean_ratio([(0, 3), (7, 7)]), 0.5)

    def test_counts_opcodes_and_not_operands(self) -> None:
        self.assertEqual(measure.count_opcodes(module((57, 4), (246, 4), (57, 5))), {57: 2, 246: 1})

    def test_bars_follow_the_ratios_and_names_stay_text(self) -> None:
        svg = ElementTree.fromstring(size_chart.chart({"<a&b>": [0.2, 1.0, 2.0]}))
        self.assertIn("<a&b>", [element.text for element in svg])
        widths = [int(bar.attrib["width"]) for bar in svg.findall("{*}rect")[-3:]]
        self.assertEqual(widths, [size_chart.PLOT / 10, size_chart.PLOT / 2, size_chart.PLOT])


if __name__ == "__main__":
    unittest.main()
