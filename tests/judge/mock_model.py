"""An OpenAI-compatible server whose faults a test can choose."""

import asyncio
import json
import random
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

KEY = "sk-key-for-tests-1234567890"


class MockModel:
    """`knows` says whether a claim, as text, is right. The other attributes may be changed while it serves."""

    def __init__(self, knows, wrong=0.0, malformed=0.0, refusing=0.0, delay=0.0, at_once=100, structured=True):
        self.knows, self.wrong, self.malformed, self.refusing = knows, wrong, malformed, refusing
        self.delay, self.at_once, self.structured = delay, at_once, structured
        self.status, self.most_claims, self.loading = 200, 100, 0
        self.requests, self.claims = [], []
        self.limited = self.busiest = self._busy = 0
        self._random = random.Random(0)

    async def complete(self, request: Request):
        body = await request.json()
        self.requests.append(body)
        if self.status != 200:
            return _error(self.status, f"Incorrect API key provided: {request.headers['authorization']}")
        if self.loading:
            self.loading -= 1
            return _error(503, "Loading model", **{"retry-after": "0.02"})
        if len(json.loads(body["messages"][-1]["content"]).get("claims", ())) > self.most_claims:
            return _error(400, "This model's maximum context length is 4096 tokens")
        if "response_format" in body and not self.structured:
            return _error(400, "response_format is not supported")
        if self._busy >= self.at_once:
            self.limited += 1
            return _error(429, "Slow down", **{"retry-after": "0.02"})
        self._busy += 1
        self.busiest = max(self.busiest, self._busy)
        await asyncio.sleep(self.delay)
        self._busy -= 1
        message = self._message(json.loads(body["messages"][-1]["content"]))
        return {"choices": [{"index": 0, "message": {"role": "assistant"} | message}], "usage": {"total_tokens": 100}}

    def _message(self, asked):
        if self._random.random() < self.refusing:
            return {"content": None, "refusal": "I cannot help with that."}
        passages = {passage["id"]: passage["text"] for passage in asked["passages"]}
        verdicts = []
        for claim in asked["claims"]:
            self.claims.append(claim["claim"])
            right = self.knows(claim["claim"]) != (random.Random(claim["claim"]).random() < self.wrong)
            quote = passages[claim["passages"][0]].rpartition(". ")[2] if claim["passages"] else ""
            verdict = {"quote": quote, "reason": "So the mock thinks.", "probability": 0.93 if right else 0.06}
            verdicts.append({"id": claim["id"]} | verdict)
        text = json.dumps({"verdicts": verdicts})
        if self._random.random() < self.malformed:
            return {"content": text[: len(text) // 2]}
        return {"content": text if self.structured else f"<think>{{}}</think>Here you are:\n```json\n{text}\n```"}


def _error(status, message, **headers):
    return JSONResponse({"error": {"message": message}}, status, headers)


@asynccontextmanager
async def serving_model(model, monkeypatch):
    """Sets the environment variables that name it."""
    app = FastAPI()
    app.post("/v1/chat/completions")(model.complete)
    server = uvicorn.Server(uvicorn.Config(app, port=0, log_config=None, lifespan="off", timeout_graceful_shutdown=1))
    serving = asyncio.create_task(server.serve())
    while not server.started:
        await asyncio.sleep(0.01)
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    try:
        yield model
    finally:
        server.should_exit = True
        await serving
