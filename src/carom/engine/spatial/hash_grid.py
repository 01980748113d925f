"""The broad phase: a hierarchy of hashed grids (Ericson, Real-Time Collision Detection, 7.2).

Each level's cells are twice as wide as the last's. A box lives in one cell only: the cell of its
low corner, in the finest level where it is at most two cells wide. So any mix of sizes works, the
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
def cell_at(world: State, x: int, y: int, level: int) -> int:
    """Cells are numbered in reading order, so near ones never share a bucket."""
    return x + y * _row_stride(world) + level * 0x9E37_79B1


@inline
def bucket_of(world: State, cell: int) -> int:
    return cell & (len(world.broad.buckets) - 1)


@inline
def _enter_bucket(world: State, index: int) -> None:
    broad = world.broad
    proxy = broad.proxies[index]
    level = broad.levels[proxy.level]
    corner = proxy.low * level.inverse_cell_size
    level.max_size = maximum(level.max_size, _width(proxy))
    proxy.cell = cell_at(world, column_of(corner.x), column_of(corner.y), proxy.level)
    bucket = bucket_of(world, proxy.cell)
    proxy.next_in_bucket, broad.buckets[bucket] = broad.buckets[bucket], index


@inline
def _leave_bucket(world: State, index: int) -> None:
    broad = world.broad
    proxy = broad.proxies[index]
    bucket = bucket_of(world, proxy.cell)
    before = broad.buckets[bucket]
    if before == index:
        broad.buckets[bucket] = proxy.next_in_bucket
        return
    while broad.proxies[before].next_in_bucket != index:
        before = broad.proxies[before].next_in_bucket
    broad.proxies[before].next_in_bucket = proxy.next_in_bucket


@kernel
def add_buckets(world: State, proxies: int) -> None:
    """Have enough buckets for so many proxies."""
    broad = world.broad
    count = max(256, len(broad.buckets))
    while count < 4 * proxies:
        count *= 2
    if count > len(broad.buckets):
        broad.buckets.resize(count)
        _rebuild(world)


@kernel
def reserve_proxies(world: State) -> None:
    """Keep a proxy for each shape, and four times as many buckets."""
    broad = world.broad
    while len(broad.levels) < GRID_LEVELS:
        size = 2 * broad.levels[len(broad.levels) - 1].cell_size if len(broad.levels) else FINEST
        level = broad.levels.add()
        level.cell_size, level.inverse_cell_size = size, 1 / size
    while len(broad.proxies) < len(world.shapes):
        broad.proxies.add().level = 32
    if len(broad.buckets) < 4 * len(broad.proxies):
        add_buckets(world, len(broad.proxies))


@kernel
def _leave_level(world: State, index: int) -> None:
    broad = world.broad
    proxy = broad.proxies[index]
    level = broad.levels[proxy.level]
    broad.proxies[proxy.next_in_level].previous_in_level = proxy.previous_in_level
    broad.proxies[proxy.previous_in_level].next_in_level = proxy.next_in_level
    if level.first == index:
        level.first = proxy.next_in_level
    level.count -= 1
    if level.count == 0:
        level.max_size = 0.0
        last = broad.used_levels.pop()
        for position in range(len(broad.used_levels)):
            if broad.used_levels[position] == proxy.level:
                broad.used_levels[position] = last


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
    broad = world.broad
    level_index, width = proxy.level, _width(proxy)
    while level_index < GRID_LEVELS - 1 and width > 2 * broad.levels[level_index].cell_size:
        level_index += 1
    while level_index > 0 and width <= 2 * broad.levels[level_index - 1].cell_size:
        level_index -= 1
    if (
        level_index < GRID_LEVELS - 1
        and broad.levels[level_index + 1].count > broad.levels[level_index].count
    ):
        level_index += 1  # like sizes gather in one level, which makes searches shorter
    return level_index


@kernel
def _enter_level(world: State, index: int, level_index: int) -> None:
    broad = world.broad
    proxy, level = broad.proxies[index], broad.levels[level_index]
    if proxy.in_grid:
        _leave_level(world, index)
    proxy.in_grid, proxy.level = True, level_index
    proxy.previous_in_level, proxy.next_in_level = NONE, level.first
    broad.proxies[level.first].previous_in_level = level.first = index
    level.count += 1
    if level.count == 1:
        broad.used_levels.append(level_index)


@kernel
def move_proxy(world: State, index: int, low: Vec, high: Vec) -> None:
    """Place or move a proxy."""
    proxy = world.broad.proxies[index]
    if proxy.in_grid:
        _leave_bucket(world, index)
    proxy.low, proxy.high = low, high
    level_index = _level_for(world, proxy)
    if not (proxy.in_grid and proxy.level == level_index):
        _enter_level(world, index, level_index)
    _enter_bucket(world, index)


@kernel
def _rebuild(world: State) -> None:
    """Insert every proxy afresh, by the box that it has now."""
    broad = world.broad
    for bucket in range(len(broad.buckets)):
        broad.buckets[bucket] = NONE
    for level_index in broad.used_levels:
        broad.levels[level_index].max_size = 0.0
    for index in range(len(broad.proxies)):
        proxy = broad.proxies[index]
        if proxy.in_grid:
            cells = _width(proxy) * broad.levels[proxy.level].inverse_cell_size
            if not 0.5 < cells <= 2:
                _enter_level(world, index, _level_for(world, proxy))
            _enter_bucket(world, index)


@inline
def is_sorted_grid_active(world: State) -> bool:
    """Whether proxies have been moved in the sorted grid, which leaves this grid's lists stale."""
    return len(world.broad.sorted_grid.entries) > 0


@inline
def refresh_hash_grid(world: State) -> None:
    if is_sorted_grid_active(world):
        world.broad.sorted_grid.entries.resize(0)
        _rebuild(world)


@kernel
def query_aabb(world: State, low: Vec, high: Vec) -> None:
    """List in `world.broad.query_results` the shapes whose proxies overlap a box.

    Whether a cell is empty, or a box overlaps, is a coin toss, so nothing here branches on it:
    each result is written down, and then counted or not.
    """
    refresh_hash_grid(world)  # only ever stale within a step, so a query changes nothing
    broad = world.broad
    found, queue = broad.query_results, broad.candidates  # a candidate is a proxy and its level
    count = waiting = served = 0
    found.resize(len(broad.proxies) + 1)
    queue.resize(len(broad.proxies) * len(broad.used_levels) + 1)
    for level_index in broad.used_levels:
        level = broad.levels[level_index]
        reach = level.max_size * (1 + 1e-9)
        start = (low - Vec(reach, reach)) * level.inverse_cell_size
        stop = high * level.inverse_cell_size
        columns, rows = stop.x - start.x + 2, stop.y - start.y + 2
        distinct = columns <= _row_stride(world) and rows * _row_stride(world) <= len(broad.buckets)
        if not (distinct and (columns - 1) * (rows - 1) < 3 * level.count):
            index = level.first  # there are few boxes, or so many cells that buckets would repeat
            while index != NONE:
                found[count] = index
                count += overlaps(broad.proxies[index], low, high)
                index = broad.proxies[index].next_in_level
            continue
        left, right = column_of(start.x), column_of(stop.x)
        for y in range(column_of(start.y), column_of(stop.y) + 1):
            cell, last = cell_at(world, left, y, level_index), cell_at(world, right, y, level_index)
            while cell != last + 1:
                index = broad.buckets[bucket_of(world, cell)]
                prefetch(broad.proxies[index], 1)
                queue[waiting] = index * GRID_LEVELS + level_index
                waiting, cell = waiting + (index != NONE), cell + 1
    while served < waiting:
        found[count] = index = queue[served] >> LEVEL_BITS
        proxy, level_index = broad.proxies[index], queue[served] & (GRID_LEVELS - 1)
        count += (proxy.level == level_index) & overlaps(proxy, low, high)
        prefetch(broad.proxies[proxy.next_in_bucket], 1)
        queue[waiting] = proxy.next_in_bucket * GRID_LEVELS + level_index
        waiting, served = waiting + (proxy.next_in_bucket != NONE), served + 1
    found.resize(count)
