// The kinds of task, by their name in the API. A new kind is one module here that exports:
//
//   about(task)             the id of what is asked about
//   view(task, actions)     `{reading, verdicts, tags}`: what to read, which has the `h1`; the answer buttons; and
//                           any lesser ones. A `keyButton` is pressed by its key. `actions.answer(judgement)`
//                           answers, and `actions.settle()` ignores input for a moment, after showing more to read.
//                           What is given to `actions.keep` is `actions.draft` when the task is next shown.
//   review(task, votes)     `{title, evidence, choices}` for the Review tab, where a choice is [label, judgement]
//   voteBadge(vote, task)   an answer that is not a verdict, in words

import * as duplicate from "./duplicate.js";
import * as facts from "./facts.js";
import * as mention from "./mention.js";
import * as triple from "./triple.js";

const KINDS = { triple, mention, duplicate, facts };

export const kindOf = (task) => KINDS[task.kind];
