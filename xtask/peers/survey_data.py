"""Fills the current folder with the sample data of `cargo xtask survey`."""

import json
import sqlite3
import subprocess
from pathlib import Path

import docx
import duckdb
import openpyxl
import pptx
from PIL import Image

ORDERS = [(number, f"Customer {number}", number * 12.5) for number in range(1, 8)]
CREATED = "created_date: '2025-01-01'"
FILES = {
    "README.md": "# Tea shop\n\nOrders, notes and reports of a small shop.\n",
    "notes/suppliers.md": "---\ntags: [tea]\n---\n# Suppliers\n\n## Green tea\n\nSee [[prices]].\n",
    "notes/prices.md": "---\ntags: [money]\n---\n# Prices\n\nA pot costs 12.50. See [[suppliers]].\n",
    "notes/.obsidian/app.json": "{}\n",
    "src/total.py": "def total(prices):\n    return sum(prices)\n",
    "memory.jsonl": json.dumps(
        {"type": "entity", "name": "Ada", "entityType": "person", "observations": ["Likes tea"]}
    ),
    "backlog/config.yml": 'project_name: "Tea shop"\nstatuses: ["To Do", "Done"]\n',
    "backlog/tasks/task-1 - Order-tea.md": f"---\nid: task-1\ntitle: Order tea\nstatus: To Do\n{CREATED}\n---\n",
    "backlog/docs/doc-1 - Opening.md": f"---\nid: doc-1\ntitle: Opening\ntype: other\n{CREATED}\n---\nAt nine.\n",
    "specs/001-orders/README.md": "---\nstatus: planned\ncreated: '2025-01-01'\n---\n# Orders\n",
}


def git(*words: str) -> None:
    subprocess.run(["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com", *words], check=True)


def write_documents() -> None:
    workbook = openpyxl.Workbook()
    workbook.active.title = "Orders"
    for row in [("id", "customer", "total"), *ORDERS]:
        workbook.active.append(row)
    workbook.save("orders.xlsx")

    letter = docx.Document()
    letter.add_heading("Welcome")
    letter.add_paragraph("Thank you for your order.")
    letter.save("letter.docx")

    talk = pptx.Presentation()
    talk.slides.add_slide(talk.slide_layouts[0]).shapes.title.text = "Tea"
    talk.save("talk.pptx")

    logo = Image.new("RGB", (16, 16), "green")
    logo.save("logo.png")
    logo.save("report.pdf")


def write_databases() -> None:
    for database in [sqlite3.connect("shop.db"), duckdb.connect("shop.duckdb")]:
        database.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, total REAL)")
        database.executemany("INSERT INTO orders VALUES (?, ?, ?)", ORDERS)
        database.commit()
        database.close()


for name, text in FILES.items():
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
git("init", "--quiet", "--initial-branch", "main")
git("add", ".")
git("commit", "--quiet", "--message", "Add the notes")
write_documents()
write_databases()
git("add", ".")
git("commit", "--quiet", "--message", "Add the reports")
