"""What the mouse can do. To add a tool, subclass `Tool` in a file of its own and list it here."""

from __future__ import annotations

from carom.sandbox.session import Session
from carom.sandbox.tools.ball import BallTool
from carom.sandbox.tools.base import Tool
from carom.sandbox.tools.box import BoxTool
from carom.sandbox.tools.erase import EraseTool
from carom.sandbox.tools.explode import ExplodeTool
from carom.sandbox.tools.fields import PoolTool, WindTool
from carom.sandbox.tools.grab import GrabTool
from carom.sandbox.tools.ground import GroundTool
from carom.sandbox.tools.inspect import InspectTool
from carom.sandbox.tools.jelly import JellyTool
from carom.sandbox.tools.joining import (
    HingeTool,
    MotorTool,
    PulleyTool,
    RodTool,
    RopeTool,
    SpringTool,
    WeldTool,
)
from carom.sandbox.tools.notes import LabelTool, RulerTool
from carom.sandbox.tools.outline import OutlineTool
from carom.sandbox.tools.play import PlayTool
from carom.sandbox.tools.pour import PourTool
from carom.sandbox.tools.select import SelectTool

__all__ = ["LAB_TOOLS", "Tool", "tools_for"]

TOOLS: tuple[type[Tool], ...] = (
    BallTool,
    BoxTool,
    OutlineTool,
    EraseTool,
    InspectTool,
    GrabTool,
    HingeTool,
    SpringTool,
    ExplodeTool,
    PoolTool,
    WindTool,
    JellyTool,
    PourTool,
)
LAB_TOOLS: tuple[type[Tool], ...] = (
    SelectTool,
    GroundTool,
    RopeTool,
    RodTool,
    PulleyTool,
    WeldTool,
    MotorTool,
    LabelTool,
    RulerTool,
)


def tools_for(session: Session) -> list[Tool]:
    """The tools in toolbar order. A program's own use of clicks comes first."""
    own = (PlayTool,) if session.program.on_click or session.program.on_hold else ()
    return [kind(session) for kind in (*own, *TOOLS, *LAB_TOOLS)]
