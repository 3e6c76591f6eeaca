"""A fitted plan as a frozen value: a schema of its inputs, and the operations that give its outputs."""

from encadvisor.program.field import Field
from encadvisor.program.outputs import Output
from encadvisor.program.program import Program
from encadvisor.program.schema import Input, Schema

__all__ = ["Field", "Input", "Output", "Program", "Schema"]
