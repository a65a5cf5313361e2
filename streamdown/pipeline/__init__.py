"""The stages of one conversion, wired together and guarded. Does no I/O."""

from streamdown.pipeline.chunks import Chunk, as_bytes
from streamdown.pipeline.findings import Findings
from streamdown.pipeline.guard import Pipeline

__all__ = ["Chunk", "Findings", "Pipeline", "as_bytes"]
