"""Sets of row numbers, one bit each. They list in memory order, and skip empty stretches fast."""

from carom.native.kernel import inline
from carom.native.record import I32
from carom.native.table import Table


def lowest_bit(word: int) -> int:  # type: ignore[empty-body]
    """The position of the lowest set bit; 64 if there is none."""


@inline
def include(words: Table[int], member: int) -> None:
    while len(words) <= member >> 6:
        words.append(0)
    words[member >> 6] |= 1 << (member & 63)


@inline
def exclude(words: Table[int], member: int) -> None:
    if member >> 6 < len(words):
        words[member >> 6] &= ~(1 << (member & 63))


@inline
def contains(words: Table[int], member: int) -> bool:
    return member >> 6 < len(words) and words[member >> 6] >> (member & 63) & 1 != 0


@inline
def bitset_to_list(words: Table[int], members: Table[I32]) -> None:
    count = 0
    for index in range(len(words)):
        word = words[index]
        if word == -1:  # common, and done in a few vector instructions
            members.resize(count + 64)
            for bit in range(64):
                members[count + bit] = 64 * index + bit
            count += 64
        elif word != 0:
            members.resize(count + 64)
            while word != 0:
                members[count] = 64 * index + lowest_bit(word)
                word, count = word & (word - 1), count + 1
    members.resize(count)
