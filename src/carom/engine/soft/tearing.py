"""Breaking links, and working out what is left: the connected components and their surfaces."""

from carom.engine.soft.stability import bound_moduli
from carom.engine.state.soft import (
    BALLOON,
    CLOTH,
    JELLY,
    NO_ROW,
    ROPE,
    Link,
    SoftBodies,
    SoftBodyRow,
)
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, length


@inline
def _is_intact(soft_bodies: SoftBodies, triangle: int) -> bool:
    return triangle != NO_ROW and soft_bodies.triangles[triangle].intact


@inline
def _find_root(soft_bodies: SoftBodies, row: int) -> int:
    """Union-find, with path halving."""
    nodes = soft_bodies.nodes
    while nodes[row].component != row:
        nodes[row].component = nodes[nodes[row].component].component
        row = nodes[row].component
    return row


@inline
def _break_triangles(soft_bodies: SoftBodies, link: Link) -> None:
    if link.left != NO_ROW:
        soft_bodies.triangles[link.left].intact = False
    if link.right != NO_ROW:
        soft_bodies.triangles[link.right].intact = False


@kernel
def _find_components(soft_bodies: SoftBodies, soft: SoftBodyRow) -> None:
    """A broken link takes its triangles with it, and in jelly a link needs one to last."""
    for row in range(soft.links.start, soft.links.stop):
        if not soft_bodies.links[row].intact:
            _break_triangles(soft_bodies, soft_bodies.links[row])
    for row in range(soft.nodes.start, soft.nodes.stop):
        node = soft_bodies.nodes[row]
        node.component, node.rest_area = row, 0.0
    for row in range(soft.triangles.start, soft.triangles.stop):
        triangle = soft_bodies.triangles[row]
        if triangle.intact:
            for corner in (triangle.a, triangle.b, triangle.c):
                soft_bodies.nodes[corner].rest_area += triangle.area
    soft.solid, soft.topology_dirty = soft.kind in (JELLY, BALLOON), False
    for row in range(soft.links.start, soft.links.stop):
        link = soft_bodies.links[row]
        if soft.kind == JELLY:
            link.intact = _is_intact(soft_bodies, link.left) or _is_intact(soft_bodies, link.right)
        if link.intact:
            a, b = _find_root(soft_bodies, link.a), _find_root(soft_bodies, link.b)
            soft_bodies.nodes[max(a, b)].component = min(a, b)
        elif soft.kind == BALLOON:
            soft.solid = False
    for row in range(soft.nodes.start, soft.nodes.stop):
        soft_bodies.nodes[row].component = _find_root(soft_bodies, row)
    if soft.kind == JELLY:
        bound_moduli(soft_bodies, soft)


@inline
def _add_facet(soft_bodies: SoftBodies, a: int, b: int, link: int) -> None:
    facet = soft_bodies.facets.add()
    facet.a, facet.b, facet.link = a, b, link


@kernel
def _list_facets(soft_bodies: SoftBodies, soft: SoftBodyRow) -> None:
    nodes = soft_bodies.nodes
    for row in range(soft.nodes.start, soft.nodes.stop):
        nodes[row].exposed = soft.kind == CLOTH or nodes[row].rest_area == 0
    soft.edges.start = len(soft_bodies.facets)
    for row in range(soft.links.start, soft.links.stop):
        link = soft_bodies.links[row]
        left, right = _is_intact(soft_bodies, link.left), _is_intact(soft_bodies, link.right)
        if link.intact and not (left and right):
            _add_facet(soft_bodies, link.b if right else link.a, link.a if right else link.b, row)
            nodes[link.a].exposed = nodes[link.b].exposed = True
    soft.edges.stop = soft.points.start = len(soft_bodies.facets)
    for row in range(soft.nodes.start, soft.nodes.stop):
        if nodes[row].exposed:
            _add_facet(soft_bodies, row, row, NO_ROW)
    soft.points.stop = len(soft_bodies.facets)


@kernel
def rebuild_topology(world: State) -> None:
    """Bring everything up to date after bodies were torn, added or removed."""
    soft_bodies = world.soft
    soft_bodies.facets.resize(0)
    for soft in soft_bodies.bodies:
        if soft.topology_dirty:
            _find_components(soft_bodies, soft)
        _list_facets(soft_bodies, soft)


@inline
def _strain(soft_bodies: SoftBodies, link: Link) -> float:
    line = soft_bodies.nodes[link.b].position - soft_bodies.nodes[link.a].position
    return length(line) / link.length - 1 if link.intact else 0.0


@kernel
def tear(soft_bodies: SoftBodies, soft: SoftBodyRow) -> None:
    """Break the worst of the links that are stretched too far; that may relieve the others."""
    worst = 0.0
    for row in range(soft.links.start, soft.links.stop):
        worst = max(worst, _strain(soft_bodies, soft_bodies.links[row]))
    if worst <= soft.tear_strain:
        return
    single = soft.kind in (ROPE, BALLOON)
    threshold = worst if single else (worst + soft.tear_strain) / 2
    for row in range(soft.links.start, soft.links.stop):
        if _strain(soft_bodies, soft_bodies.links[row]) >= threshold:
            soft_bodies.links[row].intact, soft.topology_dirty = False, True
            if single:
                return


@kernel
def cut(world: State, index: int, x1: float, y1: float, x2: float, y2: float) -> int:
    """Break the links of one body that cross a line. Returns how many."""
    soft_bodies, start, blade, count = world.soft, Vec(x1, y1), Vec(x2 - x1, y2 - y1), 0
    soft = soft_bodies.bodies[index]
    for row in range(soft.links.start, soft.links.stop):
        link = soft_bodies.links[row]
        a = soft_bodies.nodes[link.a].position - start
        b = soft_bodies.nodes[link.b].position - start
        straddles = (cross(blade, a) > 0) != (cross(blade, b) > 0)
        if link.intact and straddles and 0 <= cross(a, b - a) / cross(blade, b - a) <= 1:
            link.intact, soft.topology_dirty = False, True
            count += 1
    rebuild_topology(world)
    return count
