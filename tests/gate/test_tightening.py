import pytest


def every_tenth_wrong(task):
    return {"verdict": "correct" if int(task["triple"]["subject"][1:]) % 10 else "incorrect"}


async def test_a_decided_gate_goes_on_to_a_tighter_margin_and_keeps_its_decision(api):
    rows = "".join(f"s{row}\tp\to{row}\n" for row in range(1000))
    graph = await api.upload({"triples.tsv": f"subject\tpredicate\tobject\n{rows}"})
    audit = await api.audit(graph["id"], threshold=0.5, margin=0.12, seed=1)
    await api.work(audit, every_tenth_wrong)
    before = (await api.call("GET", f"/v1/estimates/{audit}/report"))["result"]
    assert (before["stopped_by"], before["decision"]) == ("decided", "pass")

    await api.call("PATCH", f"/v1/audits/{audit}", {"margin": 0.1})
    assert await api.work(audit, every_tenth_wrong)
    after = (await api.call("GET", f"/v1/estimates/{audit}/report"))["result"]
    assert (after["stopped_by"], after["decision"]) == ("margin", "pass")
    assert after["triples"]["high"] - after["triples"]["low"] == pytest.approx(0.2)
