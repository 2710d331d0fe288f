"""Whether a CV claims a skill that it names, denies it, or is only working towards it."""

from functools import cache, cached_property

from evenhand.pipeline.skills.aliases import Hit
from evenhand.pipeline.skills.cues import NEGATIVES, REACH, SENTENCE_END, STOP, cue_pattern
from evenhand.pipeline.skills.disclaimers import disclaimers, names_others
from evenhand.pipeline.skills.types import State
from evenhand.pipeline.skills.words import Words, singular, stem, word_lists, word_set

# A licence is often followed by this many words of issuer and number before its status.
LICENCE_DETAILS = 8
_STATUS_CUES = ("denies", "denied", "aspires", "aspired", "lapsed", "seeks licence", "sought")
_ASIDE_CUES = ("excludes", "not theirs")


@cache
def _triggers() -> frozenset[str]:
    """A word from every cue: a passage with none of them is spared the rules."""
    sections = _STATUS_CUES + _ASIDE_CUES
    phrases = [Words(phrase).plain for section in sections for phrase in word_lists()[section]]
    return frozenset(
        next((word for word in words if word in NEGATIVES), max(words, key=len))
        for words in phrases
    )


class Claim:
    """One mention of a skill. `near` holds the hits around it."""

    def __init__(self, words: Words, hit: Hit, near: list[Hit]) -> None:
        self._words, self._hit, self._near = words, hit, near
        self._licence = hit.alias.skill.kind == "licence"
        self._cued = not _triggers().isdisjoint(
            words.plain[max(hit.start - REACH, 0) : hit.end + 2 * REACH]
        )

    def state(self) -> State | None:
        """None when the words are about someone else."""
        if self._licence and self._names_another_job():
            return None
        if self._cued:
            if self.has_lapsed() or self._is_denied():
                return "negated"
            if self._is_set_aside():
                return None
            if self._is_hoped_for():
                return "in_progress"
            if self._licence and (self._preceded_by("seeks licence") or self._status("sought")):
                return "in_progress"
        if self._is_someone_else() or self._is_another_team():
            return None
        start, end = self._hit.start, self._hit.end
        for clause in disclaimers(self._words, max(start - 2 * REACH, 0), end + REACH):
            # A name can begin with the cue's own verb: "my manager ran payroll".
            if end - 1 in clause.governed:
                return clause.state
        return "held"

    def has_lapsed(self) -> bool:
        if not (self._licence and self._cued):
            return False
        return self._status("lapsed") or self._preceded_by("lapsed", across_list=False)

    @cached_property
    def _named(self) -> set[int]:
        return {index for hit in self._near for index in range(hit.start, hit.end)}

    def _names_another_job(self) -> bool:
        """As "CPA firm" and "Physical Therapist Assistant" do, but not "RN Assistant Manager"."""
        after, following = (self._words.after(self._hit.end + step) for step in (0, 1))
        ends = not following or following in word_set("function words") | word_set("licence cues")
        return after in word_set("not the holder") or (after in word_set("helpers") and ends)

    def _is_set_aside(self) -> bool:
        """As in "all bookkeeping except payroll" and "payroll was outsourced"."""
        words, hit = self._words, self._hit
        if words.before(hit.start) == "not":
            return True
        if words.joined(hit.end) and (length := self._cue_at("not theirs", hit.end)):
            agent = hit.end + length
            return words.after(agent) not in ("me", "myself", "my") or names_others(words, agent)
        # "No tools except Excel" claims it.
        earlier = words.plain[max(hit.start - REACH, 0) : hit.start]
        denied = not word_set("no").isdisjoint(earlier) or "never" in earlier or "not" in earlier
        return not denied and self._preceded_by("excludes", across_list=False)

    def _is_hoped_for(self) -> bool:
        words, hit = self._words, self._hit
        # "Aspiring accountant with payroll experience"
        had = words.before(hit.start) == "with" and words.after(hit.end) in word_set("assets")
        return (not had and self._preceded_by("aspires")) or self._labelled("aspired")

    def _is_denied(self) -> bool:
        if self._hit.alias.skill.kind != "skill" and self._words.before(self._hit.start) == "not":
            return True
        if self._preceded_by("denies") or self._labelled("denied"):
            return True
        # "No prior Java or Python experience"
        plain, end = self._words.plain, self._hit.end
        while end < len(plain) and (end in self._named or plain[end] in ("and", "or")):
            end += 1
        return self._words.after(end) in word_set("possessions") and self._preceded_by("no")

    def _after_cue(self, section: str, reach: int) -> int | None:
        """Where the nearest cue before the hit ends, within its clause."""
        words, start = self._words, self._hit.start
        first = start
        while first > max(start - reach, 0) and not STOP.search(words.gaps[first]):
            first -= 1
        text = " ".join(words.plain[first:start]) + " "
        ends = [cue.end() for cue in cue_pattern(section).finditer(text)]
        return first + text.count(" ", 0, ends[-1]) if ends else None

    def _preceded_by(self, section: str, *, across_list: bool = True) -> bool:
        """Whether a cue stands before the hit, with only other items of its list between."""
        words, hit = self._words, self._hit
        first = self._after_cue(section, REACH if across_list else 4)
        # A cue that closes a bracket or an item belongs to what came before it.
        if first is None or any(mark in words.gaps[first] for mark in ",)]"):
            return False
        if any(":" in gap for gap in words.gaps[first + 1 : hit.start + 1]):
            return False
        unknown = 0
        for index in range(first, hit.start):
            word = words.plain[index]
            if index in self._named or word in ("and", "or"):
                unknown = 0
            elif word not in word_set("fillers"):
                unknown += 1
                if unknown > 2 * across_list or word in word_set("turns") or word.endswith("ed"):
                    return False
        # "No experience with Java, Python expert": the last item makes its own claim.
        return hit.start == first or words.after(hit.end) not in word_set("claims")

    def _cue_at(self, section: str, index: int) -> int:
        """How many words long the cue at this place is, or 0."""
        cue = cue_pattern(section).match(" ".join(self._words.plain[index : index + 5]) + " ")
        return cue[0].count(" ") if cue else 0

    def _labelled(self, section: str) -> bool:
        """Whether a cue follows directly and ends the item: "Terraform (currently learning)"."""
        words, index = self._words, self._hit.end
        while index < len(words) and words.plain[index] in word_set("status words"):
            index += 1
        if index == len(words) or index in self._named or STOP.search(words.gaps[index]):
            return False
        length = self._cue_at(section, index)
        apart = any(mark in words.gaps[index] for mark in ",/")
        return length > 0 and not apart and not words.after(index + length)

    def _status(self, section: str) -> bool:
        """Whether a cue follows a licence and its details, before any other qualification."""
        words, hit = self._words, self._hit
        rivals = {
            other.start
            for other in self._near
            if other.alias.skill.kind == "licence" and other.alias.skill is not hit.alias.skill
        }
        details = 0
        for index in range(hit.end, min(hit.end + REACH, len(words))):
            word = words.plain[index]
            if SENTENCE_END.search(words.gaps[index]) or index in rivals:
                return False
            if length := self._cue_at(section, index):
                if not details and words.joined(index):
                    return True
                # "MBA candidate" and "expired stock" are about something else.
                rest = words.after(index + length)
                opens = section == "lapsed" or not words.joined(index)
                return opens and (not rest or rest.isdigit() or rest in word_set("dating"))
            if word in word_set("turns") or word in word_set("claims"):
                return False
            if word in word_set("degrees") and section != "lapsed":
                return False
            restated = any(
                other.start <= index < other.end and other.alias.skill is hit.alias.skill
                for other in self._near
            )
            details += not restated and word not in word_set("status words")
            if details > LICENCE_DETAILS:
                return False
        return False

    def _is_another_team(self) -> bool:
        """As in "partnered with sales and marketing" and "sent invoices to the accounting team"."""
        words, hit = self._words, self._hit
        if " ".join(words.plain[hit.start : hit.end]) not in word_set("departments"):
            return False
        after = words.after(hit.end)
        as_team = singular(after) in word_set("teams")
        beside = {words.before(hit.start), after} - {""}
        if not as_team and not beside <= word_set("function words"):
            return False
        first = self._after_cue("partners", REACH)
        if first is None and as_team:
            first = self._after_cue("recipients", 5)
        between = words.plain[first : hit.start]
        return first is not None and all(
            word in ("and", "or", "including") or word in word_set("articles")
            for word in between
            if word in word_set("function words") or word.endswith("ed")
        )

    def _is_someone_else(self) -> bool:
        """As in "worked with RNs", "reported to the CPA" and "assisted the project manager"."""
        words, hit = self._words, self._hit
        last, label = words.plain[hit.end - 1], hit.alias.words.plain[-1]
        noun = singular(last)
        role = noun in word_set("roles") or (
            noun != singular(label)
            and stem(noun) == stem(label)
            and noun.endswith(("er", "or", "yst", "ist"))
        )
        if hit.alias.skill.kind == "tool":
            # "Recruited Java developers"
            after = words.after(hit.end)
            people = after != singular(after) and singular(after) in word_set("roles")
            return people and self._after_cue("other people", 7) is not None
        if not role and not (self._licence and hit.alias.words.raw[-1].isupper()):
            return False
        after = words.after(hit.end)
        if after in word_set("licence cues") or after in ("position", "role"):
            return False
        if last not in (noun, label):
            return True
        first = self._after_cue("other people", 7)
        if first is None:
            return False
        vague = word_set("articles") | word_set("colleagues")
        between = [word for word in words.plain[first : hit.start] if word not in vague]
        # "Worked with children as an RN", "assisted patients, BLS certified".
        if not word_set("own role").isdisjoint(between):
            return False
        return role or not between or between[-1] in ("and", "or")
