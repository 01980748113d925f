"""The broad phase: a hierarchy of hashed grids (Ericson, Real-Time Collision Detection, 7.2).

Each tier's cells are twice as wide as the last's. A box lives in one cell only: the cell of its
low corner, in the finest tier where it is at most two cells wide. So any mix of sizes works, the
world has no edge, and moving a box takes constant time.
"""

import math

from carom.engine.state.records import NONE, Proxy
from carom.engine.state.world import State
from carom.native.bits import lowest_bit
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, maximum
from carom.native.prefetch import prefetch

LEVEL_BITS = 7
GRID_LEVELS = 1 << LEVEL_BITS
FINEST = 2.0**-32


@inline
def overlaps(proxy: Proxy, low: Vec, high: Vec) -> bool:
    across = (proxy.low.x <= high.x) & (low.x <= proxy.high.x)
    return across & (proxy.low.y <= high.y) & (low.y <= proxy.high.y)


@inline
def column_of(coordinate: float) -> int:
    return math.floor(clamp(coordinate, -1e18, 1e18))


@inline
def _row_stride(world: State) -> int:
    """The buckets to a row of cells: an odd number near the square root of them all."""
    return (1 << (lowest_bit(len(world.broad.buckets)) >> 1)) + 3


@inline
def cell_at(world: State, x: int, y: int, tier: int) -> int:
    """Cells are numbered in reading order, so near ones never share a bucket."""
    return x + y * _row_stride(world) + tier * 0x9E37_79B1


@inline
def bucket_of(world: State, cell: int) -> int:
    return cell & (len(world.broad.buckets) - 1)


@inline
def _enter_bucket(world: State, index: int) -> None:
    proxy = world.broad.proxies[index]
    tier = world.broad.levels[proxy.level]
    corner, tier.max_size = (
        proxy.low * tier.inverse_cell_size,
        maximum(tier.max_size, _width(proxy)),
    )
    proxy.cell = cell_at(world, column_of(corner.x), column_of(corner.y), proxy.level)
    bucket = bucket_of(world, proxy.cell)
    proxy.next_in_bucket, world.broad.buckets[bucket] = world.broad.buckets[bucket], index


@inline
def _leave_bucket(world: State, index: int) -> None:
    proxy = world.broad.proxies[index]
    bucket = bucket_of(world, proxy.cell)
    before = world.broad.buckets[bucket]
    if before == index:
        world.broad.buckets[bucket] = proxy.next_in_bucket
        return
    while world.broad.proxies[before].next_in_bucket != index:
        before = world.broad.proxies[before].next_in_bucket
    world.broad.proxies[before].next_in_bucket = proxy.next_in_bucket


@kernel
def add_buckets(world: State, proxies: int) -> None:
    """Have enough buckets for so many proxies."""
    count = max(256, len(world.broad.buckets))
    while count < 4 * proxies:
        count *= 2
    if count > len(world.broad.buckets):
        world.broad.buckets.resize(count)
        rebuild(world)


@kernel
def reserve_proxies(world: State) -> None:
    """Keep a proxy for each shape, and four times as many buckets."""
    while len(world.broad.levels) < GRID_LEVELS:
        size = (
            2 * world.broad.levels[len(world.broad.levels) - 1].cell_size
            if len(world.broad.levels)
            else FINEST
        )
        tier = world.broad.levels.add()
        tier.cell_size, tier.inverse_cell_size = size, 1 / size
    while len(world.broad.proxies) < len(world.shapes):
        world.broad.proxies.add().level = 32
    if len(world.broad.buckets) < 4 * len(world.broad.proxies):
        add_buckets(world, len(world.broad.proxies))


@kernel
def _leave_level(world: State, index: int) -> None:
    proxy = world.broad.proxies[index]
    tier = world.broad.levels[proxy.level]
    world.broad.proxies[proxy.next_in_level].previous_in_level = proxy.previous_in_level
    world.broad.proxies[proxy.previous_in_level].next_in_level = proxy.next_in_level
    if tier.first == index:
        tier.first = proxy.next_in_level
    tier.count -= 1
    if tier.count == 0:
        tier.max_size = 0.0
        last = world.broad.used_levels.pop()
        for position in range(len(world.broad.used_levels)):
            if world.broad.used_levels[position] == proxy.level:
                world.broad.used_levels[position] = last


@kernel
def remove_proxy(world: State, index: int) -> None:
    if world.broad.proxies[index].in_grid:
        world.broad.proxies[index].in_grid = False
        _leave_bucket(world, index)
        _leave_level(world, index)


@inline
def _width(proxy: Proxy) -> float:
    return maximum(proxy.high.x - proxy.low.x, proxy.high.y - proxy.low.y)


@inline
def _level_for(world: State, proxy: Proxy) -> int:
    rank, width = proxy.level, _width(proxy)
    while rank < GRID_LEVELS - 1 and width > 2 * world.broad.levels[rank].cell_size:
        rank += 1
    while rank > 0 and width <= 2 * world.broad.levels[rank - 1].cell_size:
        rank -= 1
    if (
        rank < GRID_LEVELS - 1
        and world.broad.levels[rank + 1].count > world.broad.levels[rank].count
    ):
        rank += 1  # like sizes gather in one tier, which makes searches shorter
    return rank


@kernel
def _enter_level(world: State, index: int, rank: int) -> None:
    proxy, tier = world.broad.proxies[index], world.broad.levels[rank]
    if proxy.in_grid:
        _leave_level(world, index)
    proxy.in_grid, proxy.level = True, rank
    proxy.previous_in_level, proxy.next_in_level = NONE, tier.first
    world.broad.proxies[tier.first].previous_in_level = tier.first = index
    tier.count += 1
    if tier.count == 1:
        world.broad.used_levels.append(rank)


@kernel
def move_proxy(world: State, index: int, low: Vec, high: Vec) -> None:
    """Place or move a proxy."""
    proxy = world.broad.proxies[index]
    if proxy.in_grid:
        _leave_bucket(world, index)
    proxy.low, proxy.high = low, high
    rank = _level_for(world, proxy)
    if not (proxy.in_grid and proxy.level == rank):
        _enter_level(world, index, rank)
    _enter_bucket(world, index)


@kernel
def rebuild(world: State) -> None:
    """File every proxy afresh, by the box that it has now."""
    for bucket in range(len(world.broad.buckets)):
        world.broad.buckets[bucket] = NONE
    for rank in world.broad.used_levels:
        world.broad.levels[rank].max_size = 0.0
    for index in range(len(world.broad.proxies)):
        proxy = world.broad.proxies[index]
        if proxy.in_grid:
            cells = _width(proxy) * world.broad.levels[proxy.level].inverse_cell_size
            if not 0.5 < cells <= 2:
                _enter_level(world, index, _level_for(world, proxy))
            _enter_bucket(world, index)


@kernel
def query_aabb(world: State, low: Vec, high: Vec) -> None:
    """List in `world.broad.query_results` the shapes whose proxies overlap a box.

    Whether a cell is empty, or a box overlaps, is a coin toss, so nothing here branches on it:
    each result is written down, and then counted or not.
    """
    found, queue = (
        world.broad.query_results,
        world.broad.candidates,
    )  # each is a proxy and the tier it should be in
    count = waiting = served = 0
    found.resize(len(world.broad.proxies) + 1)
    queue.resize(len(world.broad.proxies) * len(world.broad.used_levels) + 1)
    for rank in world.broad.used_levels:
        tier = world.broad.levels[rank]
        reach = tier.max_size * (1 + 1e-9)
        start, stop = (
            (low - Vec(reach, reach)) * tier.inverse_cell_size,
            high * tier.inverse_cell_size,
        )
        columns, rows = stop.x - start.x + 2, stop.y - start.y + 2
        distinct = columns <= _row_stride(world) and rows * _row_stride(world) <= len(
            world.broad.buckets
        )
        if not (distinct and (columns - 1) * (rows - 1) < 3 * tier.count):
            index = tier.first  # there are few boxes, or so many cells that buckets would repeat
            while index != NONE:
                found[count] = index
                count += overlaps(world.broad.proxies[index], low, high)
                index = world.broad.proxies[index].next_in_level
            continue
        left, right = column_of(start.x), column_of(stop.x)
        for y in range(column_of(start.y), column_of(stop.y) + 1):
            cell, last = cell_at(world, left, y, rank), cell_at(world, right, y, rank)
            while cell != last + 1:
                index = world.broad.buckets[bucket_of(world, cell)]
                prefetch(world.broad.proxies[index], 1)
                queue[waiting] = index * GRID_LEVELS + rank
                waiting, cell = waiting + (index != NONE), cell + 1
    while served < waiting:
        found[count] = index = queue[served] >> LEVEL_BITS
        proxy, rank = world.broad.proxies[index], queue[served] & (GRID_LEVELS - 1)
        count += (proxy.level == rank) & overlaps(proxy, low, high)
        prefetch(world.broad.proxies[proxy.next_in_bucket], 1)
        queue[waiting] = proxy.next_in_bucket * GRID_LEVELS + rank
        waiting, served = waiting + (proxy.next_in_bucket != NONE), served + 1
    found.resize(count)
