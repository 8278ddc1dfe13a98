// A whole audit through a client generated from openapi.json. Prints the final estimate as JSON.

import createClient from "openapi-fetch";
import type { components, paths } from "./schema.js";

declare const process: { argv: string[] };

type Schemas = components["schemas"];

const [baseUrl, token] = process.argv.slice(2);
const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

async function ok<T>(call: Promise<{ data?: T; error?: Schemas["Problem"] }>): Promise<T> {
  const { data, error } = await call;
  if (data === undefined) throw new Error(error?.detail);
  return data;
}

/** Of 400 triples, every fourth is wrong, and its object says so. */
async function uploadGraph(): Promise<string> {
  const rows = Array.from({ length: 400 }, (_, n) => `s${n},is,${n % 4 ? "right" : "wrong"}`);
  let graph = await ok(
    client.POST("/v1/graphs", {
      body: { files: [["subject,predicate,object", ...rows].join("\n")] },
      bodySerializer({ files }) {
        const form = new FormData();
        for (const text of files) form.append("files", new Blob([text]), "triples.csv");
        return form;
      },
    }),
  );
  while (graph.status === "importing") {
    await new Promise((resolve) => setTimeout(resolve, 100));
    graph = await ok(client.GET("/v1/graphs/{graph_id}", { params: { path: { graph_id: graph.id } } }));
  }
  return graph.id;
}

function judge(task: NonNullable<Schemas["NextTask"]["task"]>): Schemas["AnswerRequest"] {
  if (task.kind === "mention") return { same_as: task.candidates[0]?.id ?? null };
  if (task.kind !== "triple") return { verdict: "unsure" };
  return { verdict: task.triple.object === "right" ? "correct" : "incorrect" };
}

// Simple random draws do not depend on how soon answers arrive, so the seed fixes the sample.
const settings = { margin: 0.12, design: "srs", seed: 1 } as const;
const audit = await ok(client.POST("/v1/audits", { body: { graph_id: await uploadGraph(), ...settings } }));
for (;;) {
  const { status, task } = await ok(client.POST("/v1/tasks/next", { body: { audit_id: audit.id } }));
  if (status === "finished") break;
  if (!task) continue;
  await ok(client.POST("/v1/tasks/{task_id}/answer", { params: { path: { task_id: task.id } }, body: judge(task) }));
}
const result = await ok(client.GET("/v1/estimates/{audit_id}", { params: { path: { audit_id: audit.id } } }));
console.log(JSON.stringify({ status: result.status, low: result.triples?.low, high: result.triples?.high }));
