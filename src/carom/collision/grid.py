"""The broad phase: a hierarchy of hashed grids (Ericson, Real-Time Collision Detection, 7.2).

Each tier's cells are twice as wide as the last's. A box lives in one cell only: the cell of its
low corner, in the finest tier that it fits. So any mix of sizes works, the world has no edge,
and moving a box takes constant time.
"""

import math

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp
from carom.state.records import NONE, Proxy
from carom.state.world import State

TIERS = 128
FINEST = 2.0**-32


@inline
def overlaps(proxy: Proxy, low: Vec, high: Vec) -> bool:
    across = (proxy.low.x <= high.x) & (low.x <= proxy.high.x)
    return across & (proxy.low.y <= high.y) & (low.y <= proxy.high.y)


@inline
def _column(coordinate: float) -> int:
    return math.floor(clamp(coordinate, -1e18, 1e18))


@inline
def _cell(x: int, y: int, tier: int) -> int:
    """Cells in a row get neighbouring numbers, and so neighbouring buckets."""
    return x + y * 0x1_9E37_79B1 + tier * 0x0100_0000_85EB_CA6B


@inline
def _bucket(world: State, cell: int) -> int:
    return cell & (len(world.buckets) - 1)


@inline
def _enter_bucket(world: State, index: int) -> None:
    proxy = world.proxies[index]
    bucket = _bucket(world, proxy.cell)
    proxy.next_in_bucket, world.buckets[bucket] = world.buckets[bucket], index


@inline
def _leave_bucket(world: State, index: int) -> None:
    proxy = world.proxies[index]
    bucket = _bucket(world, proxy.cell)
    before = world.buckets[bucket]
    if before == index:
        world.buckets[bucket] = proxy.next_in_bucket
        return
    while world.proxies[before].next_in_bucket != index:
        before = world.proxies[before].next_in_bucket
    world.proxies[before].next_in_bucket = proxy.next_in_bucket


@kernel
def make_room(world: State) -> None:
    """Keep a proxy for each shape, and twice as many buckets."""
    while len(world.tiers) < TIERS:
        size = 2 * world.tiers[len(world.tiers) - 1].size if len(world.tiers) else FINEST
        world.tiers.add().size = size
    while len(world.proxies) < len(world.shapes):
        world.proxies.add().tier = 32
    if len(world.buckets) < 2 * len(world.proxies):
        world.buckets.resize(max(256, 2 * len(world.buckets)))
        for bucket in range(len(world.buckets)):
            world.buckets[bucket] = NONE
        for index in range(len(world.proxies)):
            if world.proxies[index].placed:
                _enter_bucket(world, index)


@kernel
def take_out(world: State, index: int) -> None:
    proxy = world.proxies[index]
    if not proxy.placed:
        return
    proxy.placed = False
    _leave_bucket(world, index)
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
def put(world: State, index: int, low: Vec, high: Vec) -> None:
    """Place or move a proxy."""
    proxy, width = world.proxies[index], max(high.x - low.x, high.y - low.y)
    rank = proxy.tier
    while rank < TIERS - 1 and width > world.tiers[rank].size:
        rank += 1
    while rank > 0 and width <= world.tiers[rank - 1].size:
        rank -= 1
    tier = world.tiers[rank]
    if proxy.placed and proxy.tier == rank:
        _leave_bucket(world, index)
    else:
        take_out(world, index)
        proxy.placed, proxy.tier = True, rank
        proxy.previous_in_tier, proxy.next_in_tier = NONE, tier.first
        world.proxies[tier.first].previous_in_tier = tier.first = index
        tier.count += 1
        if tier.count == 1:
            world.used_tiers.append(rank)
    tier.widest = max(tier.widest, width)
    proxy.low, proxy.high = low, high
    proxy.cell = _cell(_column(low.x / tier.size), _column(low.y / tier.size), rank)
    _enter_bucket(world, index)


@kernel
def search(world: State, low: Vec, high: Vec) -> None:
    """List in `world.found` the shapes whose proxies overlap a box."""
    world.found.resize(0)
    for rank in world.used_tiers:
        tier = world.tiers[rank]
        reach = tier.widest * (1 + 1e-9)
        start, stop = (low - Vec(reach, reach)) / tier.size, high / tier.size
        if not (stop.x - start.x + 1) * (stop.y - start.y + 1) < tier.count:
            index = tier.first  # there are fewer boxes than cells to look at
            while index != NONE:
                if overlaps(world.proxies[index], low, high):
                    world.found.append(index)
                index = world.proxies[index].next_in_tier
            continue
        for y in range(_column(start.y), _column(stop.y) + 1):
            for x in range(_column(start.x), _column(stop.x) + 1):
                cell = _cell(x, y, rank)
                index = world.buckets[_bucket(world, cell)]
                while index != NONE:
                    proxy = world.proxies[index]
                    if (proxy.cell == cell) & (proxy.tier == rank) & overlaps(proxy, low, high):
                        world.found.append(index)
                    index = proxy.next_in_bucket
