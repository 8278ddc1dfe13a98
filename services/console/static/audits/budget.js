// The budget's fields, for a new audit and for a running one.

import { field, fields, numberInput, optional } from "../ui/forms.js";

export function budgetFields(budget = {}) {
  const amount = (name, value, limits) => numberInput(name, value || null, { min: 0, ...limits });
  const limit = { placeholder: "No limit" };
  return fields(
    field("Most answers", amount("answers", budget.answers, { ...limit, min: 1, step: 1 })),
    field("Most minutes", amount("minutes", budget.seconds / 60, { ...limit, "data-api": "seconds" })),
    field("Most money", amount("money", budget.money, limit)),
    field("Pay for an hour", amount("hourly_rate", budget.hourly_rate)),
    field("Pay for an answer", amount("price_per_answer", budget.price_per_answer)),
  );
}

export const budgetFrom = (values) => ({
  answers: optional(values.answers),
  seconds: optional(values.minutes, (minutes) => minutes * 60),
  money: optional(values.money),
  hourly_rate: optional(values.hourly_rate),
  price_per_answer: optional(values.price_per_answer),
});
