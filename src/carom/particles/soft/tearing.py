"""Breaking links, and working out what is left: the pieces and their surfaces."""

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, length
from carom.particles.soft.stability import bound_moduli
from carom.state.soft import BALLOON, CLOTH, JELLY, NO_ROW, ROPE, Link, Soft, Softs
from carom.state.world import State


@inline
def _is_there(softs: Softs, triangle: int) -> bool:
    return triangle != NO_ROW and softs.triangles[triangle].whole


@inline
def _piece_of(softs: Softs, row: int) -> int:
    while softs.nodes[row].piece != row:
        softs.nodes[row].piece = softs.nodes[softs.nodes[row].piece].piece
        row = softs.nodes[row].piece
    return row


@inline
def _drop_triangles(softs: Softs, link: Link) -> None:
    if link.left != NO_ROW:
        softs.triangles[link.left].whole = False
    if link.right != NO_ROW:
        softs.triangles[link.right].whole = False


@kernel
def _take_stock(softs: Softs, soft: Soft) -> None:
    """A broken link takes its triangles with it, and in jelly a link needs one to last."""
    for row in range(soft.links.start, soft.links.stop):
        if not softs.links[row].whole:
            _drop_triangles(softs, softs.links[row])
    for row in range(soft.nodes.start, soft.nodes.stop):
        node = softs.nodes[row]
        node.piece, node.rest_area = row, 0.0
    for row in range(soft.triangles.start, soft.triangles.stop):
        triangle = softs.triangles[row]
        if triangle.whole:
            for corner in (triangle.a, triangle.b, triangle.c):
                softs.nodes[corner].rest_area += triangle.area
    soft.solid, soft.frayed = soft.kind in (JELLY, BALLOON), False
    for row in range(soft.links.start, soft.links.stop):
        link = softs.links[row]
        if soft.kind == JELLY:
            link.whole = _is_there(softs, link.left) or _is_there(softs, link.right)
        if link.whole:
            a, b = _piece_of(softs, link.a), _piece_of(softs, link.b)
            softs.nodes[max(a, b)].piece = min(a, b)
        elif soft.kind == BALLOON:
            soft.solid = False
    for row in range(soft.nodes.start, soft.nodes.stop):
        softs.nodes[row].piece = _piece_of(softs, row)
    if soft.kind == JELLY:
        bound_moduli(softs, soft)


@inline
def _add_facet(softs: Softs, a: int, b: int, link: int) -> None:
    facet = softs.facets.add()
    facet.a, facet.b, facet.link = a, b, link


@kernel
def _list_facets(softs: Softs, soft: Soft) -> None:
    nodes = softs.nodes
    for row in range(soft.nodes.start, soft.nodes.stop):
        nodes[row].exposed = soft.kind == CLOTH or nodes[row].rest_area == 0
    soft.edges.start = len(softs.facets)
    for row in range(soft.links.start, soft.links.stop):
        link = softs.links[row]
        left, right = _is_there(softs, link.left), _is_there(softs, link.right)
        if link.whole and not (left and right):
            _add_facet(softs, link.b if right else link.a, link.a if right else link.b, row)
            nodes[link.a].exposed = nodes[link.b].exposed = True
    soft.edges.stop = soft.points.start = len(softs.facets)
    for row in range(soft.nodes.start, soft.nodes.stop):
        if nodes[row].exposed:
            _add_facet(softs, row, row, NO_ROW)
    soft.points.stop = len(softs.facets)


@kernel
def mend(world: State) -> None:
    """Bring everything up to date after bodies were torn, added or removed."""
    softs = world.softs
    softs.facets.resize(0)
    for soft in softs.bodies:
        if soft.frayed:
            _take_stock(softs, soft)
        _list_facets(softs, soft)


@inline
def _strain(softs: Softs, link: Link) -> float:
    line = softs.nodes[link.b].position - softs.nodes[link.a].position
    return length(line) / link.length - 1 if link.whole else 0.0


@kernel
def tear(softs: Softs, soft: Soft) -> None:
    """Break the worst of the links that are stretched too far; that may relieve the others."""
    worst = 0.0
    for row in range(soft.links.start, soft.links.stop):
        worst = max(worst, _strain(softs, softs.links[row]))
    if worst <= soft.tear_strain:
        return
    single = soft.kind in (ROPE, BALLOON)
    bar = worst if single else (worst + soft.tear_strain) / 2
    for row in range(soft.links.start, soft.links.stop):
        if _strain(softs, softs.links[row]) >= bar:
            softs.links[row].whole, soft.frayed = False, True
            if single:
                return


@kernel
def cut(world: State, index: int, x1: float, y1: float, x2: float, y2: float) -> int:
    """Break the links of one body that cross a line. Returns how many."""
    softs, start, blade, count = world.softs, Vec(x1, y1), Vec(x2 - x1, y2 - y1), 0
    soft = softs.bodies[index]
    for row in range(soft.links.start, soft.links.stop):
        link = softs.links[row]
        a, b = softs.nodes[link.a].position - start, softs.nodes[link.b].position - start
        straddles = (cross(blade, a) > 0) != (cross(blade, b) > 0)
        if link.whole and straddles and 0 <= cross(a, b - a) / cross(blade, b - a) <= 1:
            link.whole, soft.frayed = False, True
            count += 1
    mend(world)
    return count
