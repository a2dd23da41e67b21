"""What a paper tells the student. The workbook and the page say the same."""

from etsbook.teach.paper import Outline


def task(outline: Outline) -> str:
    return (
        f"Fill in the {len(outline.steps)} yellow cells, working down from the top. Each is worth one mark. "
        "A step that is right given your own earlier answers earns its mark, so one slip costs one step."
    )


def rounding(outline: Outline) -> str:
    copies = " A grey cell only repeats one of your answers." * (len(outline.hidden) > len(outline.steps))
    return (
        "Round each answer to the decimals stated for it, with halves going away from zero, "
        "and use the rounded number in later steps, as the worked rows do." + copies
    )


def heading(key: bool, practice: bool) -> str:
    return "Key" if key else "Practice" if practice else "Exercise"
