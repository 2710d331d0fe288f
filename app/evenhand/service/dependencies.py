"""What endpoints ask FastAPI for."""

from typing import Annotated

from fastapi import Depends, Request

from evenhand.service.runtime import Runtime


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


AppRuntime = Annotated[Runtime, Depends(_runtime)]
