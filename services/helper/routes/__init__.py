"""`/v1/tasks`, `/v1/work`, `/v1/panels`, `/v1/channels`, `/v1/hooks` and `/v1/workbooks`."""

from ..platforms.label_studio import routes as label_studio
from ..platforms.panel import routes as panel
from ..platforms.webhook import routes as webhook
from ..platforms.workbook import routes as workbook
from . import channels, sources, tasks, work

ROUTERS = [
    tasks.router,
    sources.router,
    work.router,
    panel.router,
    channels.router,
    webhook.router,
    label_studio.router,
    workbook.router,
]
