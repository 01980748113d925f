"""After the surfaces of many shapes have changed at once."""

from carom.collision.pairs import describe
from carom.native.kernel import kernel
from carom.pipeline.drive import wake_all
from carom.state.records import NONE
from carom.state.world import State


@kernel
def mix_surfaces(world: State) -> None:
    for contact in world.contacts:
        if contact.b.body != NONE:
            describe(world, contact)
    wake_all(world)
