"""One application for any choice of the three services."""

from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.metadata import version
from typing import NamedTuple

from fastapi import APIRouter, FastAPI
from fastapi.middleware.cors import CORSMiddleware

from ..collector.routes import ROUTERS as COLLECTOR_ROUTERS
from ..collector.service import Collector
from ..common.db.database import Database
from ..common.http import health
from ..common.http.limits import BodyLimit
from ..common.http.problems import install_problems
from ..common.messaging.bus import Bus, LocalBus
from ..common.runtime import Runtime, Service
from ..common.settings import Settings
from ..console.serving import install_console
from ..domain.given_labels import MOST_FILE_BYTES
from ..domain.messages import ServiceName
from ..helper.platforms.workbook.schemas import MAX_FILE_BYTES
from ..helper.routes import ROUTERS as HELPER_ROUTERS
from ..helper.service import Helper
from ..sampler.importing.limits import UPLOAD_BYTES
from ..sampler.routes import ROUTERS as SAMPLER_ROUTERS
from ..sampler.service import Sampler
from .api_schema import publish_schema


class Part(NamedTuple):
    service: Callable[[Runtime], Service]
    routers: list[APIRouter]


PARTS: dict[ServiceName, Part] = {
    "sampler": Part(Sampler, SAMPLER_ROUTERS),
    "helper": Part(Helper, HELPER_ROUTERS),
    "collector": Part(Collector, COLLECTOR_ROUTERS),
}


def create_app(settings: Settings, names: Collection[ServiceName] = tuple(PARTS), warm_up: bool = True) -> FastAPI:
    """The database must already be migrated."""
    bus = _bus(settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        runtime = app.state.runtime = Runtime(settings, Database(settings.database), bus, warm_up)
        runtime.checks |= {"database": runtime.database.check, "bus": runtime.bus.check}
        async with AsyncExitStack() as stack:
            stack.push_async_callback(runtime.database.close)
            stack.push_async_callback(runtime.bus.close)
            stack.push_async_callback(runtime.background.close)
            await runtime.bus.start()
            for name in names:
                service = PARTS[name].service(runtime)
                setattr(app.state, name, service)
                stack.push_async_callback(service.close)
                await service.start()
            yield

    app = FastAPI(
        title="kgaudit",
        version=version("kgaudit"),
        summary="How much of a knowledge graph is right, for the least human checking",
        lifespan=lifespan,
        docs_url=None,  # both pages load scripts from a CDN
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    for router in (*(router for name in names for router in PARTS[name].routers), health.router):
        app.include_router(router)
    install_console(app)
    install_problems(app)
    publish_schema(app)
    app.add_middleware(
        BodyLimit,
        larger={
            "/v1/graphs": UPLOAD_BYTES,
            "/v1/graphs/*/labels": MOST_FILE_BYTES,
            "/v1/workbooks/answers": MAX_FILE_BYTES,
        },
    )
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=settings.cors_origins, allow_methods=["*"], allow_headers=["*"]
        )
    return app


def _bus(settings: Settings) -> Bus:
    if not settings.bus_url:
        return LocalBus()
    from ..common.messaging.nats_bus import NatsBus  # slow to import

    return NatsBus(settings.bus_url.get_secret_value())
