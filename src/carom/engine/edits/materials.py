"""After the surfaces of many shapes have changed at once."""

from carom.engine.contacts.materials import mix_materials
from carom.engine.edits.motion import wake_all
from carom.engine.state.records import NONE
from carom.engine.state.world import State
from carom.native.kernel import kernel


@kernel
def remix_materials(world: State) -> None:
    for contact in world.contacts:
        if contact.b.body != NONE:
            mix_materials(world, contact)
    wake_all(world)
