"""Install Lookalike as a stranger would, in a clean environment outside the checkout, and use it.

python -m scripts.check_install [--python PYTHON] [--extras neural,cluster,report] [--git]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

from scripts.draw_examples import draw_all

CHECKOUT = Path(__file__).resolve().parent.parent


def install(place: Path, python: str, extras: str, git: bool) -> Path:
    if git:
        source = f"git+{CHECKOUT.as_uri()}"
    else:
        subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", place, CHECKOUT], check=True)
        source = next(place.glob("*.whl")).as_uri()
    subprocess.run([python, "-m", "venv", "--without-pip", place / "venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", place / "venv", "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, f"lookalike[{extras}] @ {source}"], check=True)
    return next((place / "venv").glob("*/lookalike*"))


def use(program: Path, place: Path, extras: str) -> None:
    command = [program, "--index", "index"]

    def expect(text: str, *arguments: str) -> None:
        done = subprocess.run([*command, *arguments], cwd=place, capture_output=True, text=True)
        if text not in done.stdout + done.stderr:
            raise SystemExit(f"lookalike {' '.join(arguments)} did not say {text!r}:\n{done.stdout}{done.stderr}")

    draw_all(place / "photos")
    query = "photos/city/city-1.jpg"
    expect("city-2.jpg", "search", query, "photos")
    expect("mirrored", "copies", query, "photos")
    expect("harbor-1-small.jpg", "duplicates", "photos", "--html", "report.html")
    expect("city-2.jpg" if "neural" in extras else "'neural' extra", "search", query, "--method", "neural")
    expect("Exported" if "report" in extras else "'report' extra", "export", "signatures.parquet")
    expect("cannot reach" if "cluster" in extras else "'cluster' extra", "index", "--scheduler", "nowhere://")

    with subprocess.Popen(
        [*command, "serve", "--no-open", "--port", "0"], cwd=place, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address, token = server.stdout.readline().strip().split("/?token=")
            urllib.request.urlopen(f"{address}/page/{token}/main.js").close()
            with urllib.request.urlopen(f"{address}/api/search?id=1&token={token}") as answer:
                if not json.load(answer)["matches"]:
                    raise SystemExit("the server found nothing")
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--extras", default="")
    parser.add_argument("--git", action="store_true", help="from the last commit, not from a wheel")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        use(install(Path(temporary), options.python, options.extras, options.git), Path(temporary), options.extras)
    print("The installed product works.")
