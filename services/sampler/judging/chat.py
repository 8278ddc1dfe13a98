"""A judge behind the OpenAI chat API. The SDK takes a second to import, so this module is imported on first use."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import openai

from ...domain.cards import TripleCard
from .endpoint import Endpoint
from .judges import Reply
from .prompt import Prompt, read_reply, reply_schema
from .proposals import SCHEMA, FactsPrompt, read_proposal

DIALECTS = ((True, True), (True, False), (False, True), (False, False))
"""Whether to send a response format and a temperature. Servers and models that lack one refuse the request."""
RETRY_AFTER, LONGEST_RETRY_AFTER = 2.0, 120.0
"""Seconds of pause after a 429 that names none, and the most that one may name."""
_REFUSED = "The model refused."
_CUT_OFF = "The model's reply was cut off. Give it a longer context, or a higher limit on output tokens."
_TOO_LONG = re.compile(r"(?i)context.(length|size|window)|too (long|many tokens)|maximum.*tokens")


class Said(NamedTuple):
    text: str
    problem: str | None
    """Why it may lack what was asked for."""
    tokens: int
    """Zero if the endpoint did not count them."""


class ChatJudge:
    cacheable = True

    def __init__(self, model: str, endpoint: Endpoint) -> None:
        self._model, self._endpoint = model, endpoint
        self._key = endpoint.api_key.get_secret_value() if endpoint.api_key else "unused"
        http = openai.DefaultAsyncHttpxClient(follow_redirects=False)
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.url, api_key=self._key, timeout=endpoint.timeout, max_retries=0, http_client=http
        )
        self._dialect = 0

    async def ask(self, prompt: Prompt, cards: Sequence[TripleCard]) -> Reply:
        schema = {"name": "verdicts", "strict": True, "schema": reply_schema(len(cards))}
        said = await self._converse(prompt.system, prompt.user(cards), schema)
        if isinstance(said, Reply):
            return said
        opinions = await asyncio.to_thread(read_reply, said.text, len(cards))
        problem = said.problem or "The model's reply lacked a usable verdict on a claim."
        return Reply(opinions, said.tokens or prompt.tokens(cards), problem if len(opinions) < len(cards) else None)

    async def propose(self, prompt: FactsPrompt) -> Reply:
        said = await self._converse(prompt.system, prompt.user, {"name": "facts", "strict": True, "schema": SCHEMA})
        if isinstance(said, Reply):
            return said
        facts, tokens = read_proposal(said.text), said.tokens or prompt.tokens
        problem = said.problem or "The model's reply lacked a usable list of facts."
        return Reply(tokens=tokens, problem=problem) if facts is None else Reply(tokens=tokens, proposed=facts)

    async def _converse(self, system: str, user: str, schema: object) -> Said | Reply:
        """What the model said, or a reply with the problem."""
        host = self._endpoint.host
        try:
            async with asyncio.timeout(self._endpoint.timeout):
                completion = await self._complete(system, user, schema)
            return _said(completion)
        except (TimeoutError, openai.APITimeoutError):
            return Reply(problem=f"{host} did not reply within {self._endpoint.timeout:g} s (KGAUDIT_JUDGE_TIMEOUT).")
        except openai.APIConnectionError:
            return Reply(problem=f"{host} cannot be reached.", outage=True)
        except openai.APIStatusError as error:
            return self._refusal(error)
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
            return Reply(
                problem=f"The reply of {host} is not a chat completion. Is OPENAI_BASE_URL right?", outage=True
            )

    async def close(self) -> None:
        await self._client.close()

    async def _complete(self, system: str, user: str, schema: object) -> Any:
        """Remembers the first dialect that works."""
        messages: Any = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        for dialect in range(self._dialect, len(DIALECTS)):
            structured, cold = DIALECTS[dialect]
            options: dict[str, Any] = {"temperature": 0} if cold else {}
            if structured:
                options["response_format"] = {"type": "json_schema", "json_schema": schema}
            try:
                completion = await self._client.chat.completions.create(model=self._model, messages=messages, **options)
            except openai.APIStatusError as error:
                unsupported = error.status_code in (400, 422, 501) or "response_format" in error.message
                if not unsupported or _TOO_LONG.search(error.message) or dialect == len(DIALECTS) - 1:
                    raise
            else:
                self._dialect = max(self._dialect, dialect)
                return completion
        raise AssertionError("the last dialect returns or raises")

    def _refusal(self, error: openai.APIStatusError) -> Reply:
        """A refusal of the key may quote part of it, so its words are not kept."""
        host, status = self._endpoint.host, error.status_code
        if status in (401, 403):
            return Reply(problem=f"{host} refused the key in OPENAI_API_KEY ({status}).", outage=True)
        said = error.body.get("message") if isinstance(error.body, dict) else None
        words = f": {' '.join(said.replace(self._key, '…').split())[:200]}" if isinstance(said, str) else "."
        asked = error.response.headers.get("retry-after", "")
        if (status == 429 and error.code != "insufficient_quota") or (status == 503 and asked):
            pause = min(LONGEST_RETRY_AFTER, float(asked) if asked.replace(".", "", 1).isdecimal() else RETRY_AFTER)
            problem = f"{host} limits the rate of calls." if status == 429 else f"{host} is not ready{words}"
            return Reply(problem=problem, retry_after=pause)
        too_long = status == 413 or bool(_TOO_LONG.search(error.message))
        outage = status not in (400, 413, 422, 500)
        return Reply(problem=f"{host} replied {status}{words}", outage=outage, too_long=too_long)


def _said(completion: Any) -> Said:
    """A reply that is cut off before its JSON has begun may be reasoning, with no tag to show it."""
    choice, usage = completion.choices[0], completion.usage
    text, cut_off = choice.message.content or "", choice.finish_reason == "length"
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    if cut_off and "</think>" not in text and not text.lstrip().startswith(("{", "[", "```")):
        text = ""
    problem = _REFUSED if choice.message.refusal else _CUT_OFF if cut_off else None
    return Said(str(text), problem, int(usage.total_tokens) if usage and usage.total_tokens else 0)
