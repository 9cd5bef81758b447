//! A command's result, for people and as JSON.

use std::io::{ErrorKind, Write};

use serde_json::{Value, json};
use tileblas::prelude::*;
use tileblas::{Choice, Report};

use crate::failure::Failure;

pub fn to_host<T: Scalar, B: Backend>(
    matrix: &Matrix<T, B>,
    host: &ExecutionContext<Cpu>,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T, Cpu>> {
    let mut copy = Matrix::zeros(matrix.rows(), matrix.cols(), host)?;
    tile::download(matrix, &mut copy, ctx).map(|()| copy)
}

pub struct Output {
    pub text: String,
    pub json: Value,
}

impl Output {
    /// The text is a line for each field of the object.
    pub fn from_fields(json: Value) -> Self {
        let line = |(name, value): (&String, &Value)| {
            let value = match (value, value.as_f64()) {
                (Value::String(text), _) => text.clone(),
                (_, Some(number)) if name.ends_with("seconds") => format!("{number:.6}"),
                (Value::Array(items), _) => {
                    items.iter().map(Value::to_string).collect::<Vec<_>>().join(&format!("\n{:16}", ""))
                }
                (_, Some(number)) if matches!(&**name, "backward_error" | "rcond") && number != 0.0 => {
                    format!("{number:.2e}")
                }
                _ => value.to_string(),
            };
            format!("{:<16}{value}\n", name.replace('_', " "))
        };
        Self { text: json.as_object().into_iter().flatten().map(line).collect(), json }
    }

    pub fn with_report(mut self, report: Option<Report>) -> Self {
        let Some(report) = report else { return self };
        let describe = |choice: &Choice| {
            let declined = choice.declined.iter().map(|(provider, why)| json!({ "provider": provider, "why": why }));
            json!({
                "routine": choice.routine.name(),
                "dtype": choice.dtype.name(),
                "provider": choice.provider,
                "reason": choice.reason.to_string(),
                "declined": declined.collect::<Value>(),
                "calls": choice.calls,
                "largest": choice.largest,
            })
        };
        self.text += &format!("\n{report}");
        self.json["explain"] = report.choices().iter().map(describe).collect();
        if let Some((path, is_applied)) = report.tuning_file() {
            self.json["tuning_file"] = json!({ "path": path.display().to_string(), "applied": is_applied });
        }
        self
    }

    pub fn print(self, as_json: bool) -> Result<(), Failure> {
        let text = if as_json { format!("{}\n", self.json) } else { self.text };
        match std::io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Failure::Resources(format!("standard output: {error}")))
            }
            _ => Ok(()),
        }
    }
}
