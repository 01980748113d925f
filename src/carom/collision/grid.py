"""The broad phase: a hierarchy of hashed grids (Ericson, Real-Time Collision Detection, 7.2).

Each tier's cells are twice as wide as the last's. A box lives in one cell only: the cell of its
low corner, in the finest tier where it is at most two cells wide. So any mix of sizes works, the
world has no edge, and moving a box takes constant time.
"""

import math

from carom.native.bits import lowest_bit
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, larger
from carom.native.prefetch import prefetch
from carom.state.records import NONE, Proxy
from carom.state.world import State

TIER_BITS = 7
TIERS = 1 << TIER_BITS
FINEST = 2.0**-32


@inline
def overlaps(proxy: Proxy, low: Vec, high: Vec) -> bool:
    across = (proxy.low.x <= high.x) & (low.x <= proxy.high.x)
    return across & (proxy.low.y <= high.y) & (low.y <= proxy.high.y)


@inline
def column_of(coordinate: float) -> int:
    return math.floor(clamp(coordinate, -1e18, 1e18))


@inline
def _pitch(world: State) -> int:
    """The buckets to a row of cells: an odd number near the square root of them all."""
    return (1 << (lowest_bit(len(world.buckets)) >> 1)) + 3


@inline
def cell_at(world: State, x: int, y: int, tier: int) -> int:
    """Cells are numbered in reading order, so near ones never share a bucket."""
    return x + y * _pitch(world) + tier * 0x9E37_79B1


@inline
def bucket_of(world: State, cell: int) -> int:
    return cell & (len(world.buckets) - 1)


@inline
def _enter_bucket(world: State, index: int) -> None:
    proxy = world.proxies[index]
    tier = world.tiers[proxy.tier]
    corner, tier.widest = proxy.low * tier.density, larger(tier.widest, _width(proxy))
    proxy.cell = cell_at(world, column_of(corner.x), column_of(corner.y), proxy.tier)
    bucket = bucket_of(world, proxy.cell)
    proxy.next_in_bucket, world.buckets[bucket] = world.buckets[bucket], index


@inline
def _leave_bucket(world: State, index: int) -> None:
    proxy = world.proxies[index]
    bucket = bucket_of(world, proxy.cell)
    before = world.buckets[bucket]
    if before == index:
        world.buckets[bucket] = proxy.next_in_bucket
        return
    while world.proxies[before].next_in_bucket != index:
        before = world.proxies[before].next_in_bucket
    world.proxies[before].next_in_bucket = proxy.next_in_bucket


@kernel
def add_buckets(world: State, proxies: int) -> None:
    """Have enough buckets for so many proxies."""
    count = max(256, len(world.buckets))
    while count < 4 * proxies:
        count *= 2
    if count > len(world.buckets):
        world.buckets.resize(count)
        refile(world)


@kernel
def make_room(world: State) -> None:
    """Keep a proxy for each shape, and four times as many buckets."""
    while len(world.tiers) < TIERS:
        size = 2 * world.tiers[len(world.tiers) - 1].size if len(world.tiers) else FINEST
        tier = world.tiers.add()
        tier.size, tier.density = size, 1 / size
    while len(world.proxies) < len(world.shapes):
        world.proxies.add().tier = 32
    if len(world.buckets) < 4 * len(world.proxies):
        add_buckets(world, len(world.proxies))


@kernel
def _leave_tier(world: State, index: int) -> None:
    proxy = world.proxies[index]
    tier = world.tiers[proxy.tier]
    world.proxies[proxy.next_in_tier].previous_in_tier = proxy.previous_in_tier
    world.proxies[proxy.previous_in_tier].next_in_tier = proxy.next_in_tier
    if tier.first == index:
        tier.first = proxy.next_in_tier
    tier.count -= 1
    if tier.count == 0:
        tier.widest = 0.0
        last = world.used_tiers.pop()
        for position in range(len(world.used_tiers)):
            if world.used_tiers[position] == proxy.tier:
                world.used_tiers[position] = last


@kernel
def take_out(world: State, index: int) -> None:
    if world.proxies[index].placed:
        world.proxies[index].placed = False
        _leave_bucket(world, index)
        _leave_tier(world, index)


@inline
def _width(proxy: Proxy) -> float:
    return larger(proxy.high.x - proxy.low.x, proxy.high.y - proxy.low.y)


@inline
def _tier_for(world: State, proxy: Proxy) -> int:
    rank, width = proxy.tier, _width(proxy)
    while rank < TIERS - 1 and width > 2 * world.tiers[rank].size:
        rank += 1
    while rank > 0 and width <= 2 * world.tiers[rank - 1].size:
        rank -= 1
    if rank < TIERS - 1 and world.tiers[rank + 1].count > world.tiers[rank].count:
        rank += 1  # like sizes gather in one tier, which makes searches shorter
    return rank


@kernel
def _enter_tier(world: State, index: int, rank: int) -> None:
    proxy, tier = world.proxies[index], world.tiers[rank]
    if proxy.placed:
        _leave_tier(world, index)
    proxy.placed, proxy.tier = True, rank
    proxy.previous_in_tier, proxy.next_in_tier = NONE, tier.first
    world.proxies[tier.first].previous_in_tier = tier.first = index
    tier.count += 1
    if tier.count == 1:
        world.used_tiers.append(rank)


@kernel
def put(world: State, index: int, low: Vec, high: Vec) -> None:
    """Place or move a proxy."""
    proxy = world.proxies[index]
    if proxy.placed:
        _leave_bucket(world, index)
    proxy.low, proxy.high = low, high
    rank = _tier_for(world, proxy)
    if not (proxy.placed and proxy.tier == rank):
        _enter_tier(world, index, rank)
    _enter_bucket(world, index)


@kernel
def refile(world: State) -> None:
    """File every proxy afresh, by the box that it has now."""
    for bucket in range(len(world.buckets)):
        world.buckets[bucket] = NONE
    for rank in world.used_tiers:
        world.tiers[rank].widest = 0.0
    for index in range(len(world.proxies)):
        proxy = world.proxies[index]
        if proxy.placed:
            cells = _width(proxy) * world.tiers[proxy.tier].density
            if not 0.5 < cells <= 2:
                _enter_tier(world, index, _tier_for(world, proxy))
            _enter_bucket(world, index)


@kernel
def search(world: State, low: Vec, high: Vec) -> None:
    """List in `world.found` the shapes whose proxies overlap a box.

    Whether a cell is empty, or a box overlaps, is a coin toss, so nothing here branches on it:
    each result is written down, and then counted or not.
    """
    found, queue = world.found, world.suspects  # each is a proxy and the tier it should be in
    count = waiting = served = 0
    found.resize(len(world.proxies) + 1)
    queue.resize(len(world.proxies) * len(world.used_tiers) + 1)
    for rank in world.used_tiers:
        tier = world.tiers[rank]
        reach = tier.widest * (1 + 1e-9)
        start, stop = (low - Vec(reach, reach)) * tier.density, high * tier.density
        columns, rows = stop.x - start.x + 2, stop.y - start.y + 2
        distinct = columns <= _pitch(world) and rows * _pitch(world) <= len(world.buckets)
        if not (distinct and (columns - 1) * (rows - 1) < 3 * tier.count):
            index = tier.first  # there are few boxes, or so many cells that buckets would repeat
            while index != NONE:
                found[count] = index
                count += overlaps(world.proxies[index], low, high)
                index = world.proxies[index].next_in_tier
            continue
        left, right = column_of(start.x), column_of(stop.x)
        for y in range(column_of(start.y), column_of(stop.y) + 1):
            cell, last = cell_at(world, left, y, rank), cell_at(world, right, y, rank)
            while cell != last + 1:
                index = world.buckets[bucket_of(world, cell)]
                prefetch(world.proxies[index], 1)
                queue[waiting] = index * TIERS + rank
                waiting, cell = waiting + (index != NONE), cell + 1
    while served < waiting:
        found[count] = index = queue[served] >> TIER_BITS
        proxy, rank = world.proxies[index], queue[served] & (TIERS - 1)
        count += (proxy.tier == rank) & overlaps(proxy, low, high)
        prefetch(world.proxies[proxy.next_in_bucket], 1)
        queue[waiting] = proxy.next_in_bucket * TIERS + rank
        waiting, served = waiting + (proxy.next_in_bucket != NONE), served + 1
    found.resize(count)
