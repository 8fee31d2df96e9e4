"""Explains the words that several pages use, for a reader who has never seen the tool."""

from recspread.studies.shared.findings import Findings
from recspread.studies.shared.page.context import ReportContext

_MEANINGS = {
    "Item": "what spreads, such as a song or a product. To adopt it is to take it up.",
    "Strategy": "a way to choose who is shown an item first. It then spreads along the network.",
    "Reach": "the users who ever adopt an item.",
    "Replicate": "one random history of the spread. The results are means over these.",
    "95% interval": "the range in which the true value very likely lies, given the luck of the "
    "sample. A difference is “beyond the noise” if that luck can hardly explain it.",
    "Hold-out split": "a random division of the data. Strategies learn from one part, and the "
    "other decides who likes an item.",
    "Entropy": "the variety of what a user takes up, measured in nats. Lower is narrower.",
    "Shown": "the users to whom the strategy showed the item.",
    "Seeds": "the users who adopted on being shown the item, and so start its spread.",
    "Half time": "the time from the launch until half of the new adopters have come.",
    "Hazard": "the rate at which an item passes from an adopter to one neighbour.",
    "Takers": "the users who adopt an item on being shown it.",
    "beta0": "the rate at which an item passes from an adopter to one neighbour, before it fades.",
    "probability": "the chance that an item passes from an adopter to one neighbour.",
    "Held-out adopters": "the users who took an item up in the part of the data that the "
    "strategies did not see.",
    "Background": "how much a user likes an item if they are not among its held-out adopters, "
    "whose liking is 1.",
    "Age": "the time since the item's launch or, with clock: adoption, since the sender adopted.",
    "p": "how often chance alone would give signs this clear. The smaller, the stronger the case.",
    "±": "a standard error. The true value is very likely within two of them.",
}
_STATES = {
    "S": "could still take the item up.",
    "E": "has taken the item up, and does not yet pass it on.",
    "I": "has taken the item up, and passes it on.",
    "R": "has stopped passing the item on.",
    "Z": "has stopped passing the item on, and will never take it up again.",
}


def meanings(*terms: str) -> dict[str, str]:
    return {term: _MEANINGS[term] for term in terms}


def state_meanings(context: ReportContext[Findings]) -> dict[str, str]:
    """Explain a preset's states. Those of a custom model have the names that the user gave them."""
    if context.only_adopts or context.model.kind == "custom":
        return {}
    return {
        name[0].upper() + name[1:]: f"a user who {_STATES[state]}"
        for state, name in context.states.items()
        if state in _STATES
    }
