"""How well do the report's themes match categories? Choose the clustering distance, then test it.

The distance is chosen on two train splits, whose commonest aspects have the model-labelled
categories below. The test is SemEval-2016's restaurant test set, with its annotators' entities
(FOOD, DRINKS, SERVICE, AMBIENCE, RESTAURANT, LOCATION). Scores are B-cubed, over mentions. The
choice is by F0.5, since a wrong merge misleads a reader and a missed one is in plain view.

python -m benchmarks.themes EN_REST_SB1_TEST.xml.gold [--out results/choices/themes.json]
"""

import json
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

import numpy as np
from defusedxml import ElementTree

import absa_lib
from absa_lib.api import DEFAULT_ENCODER
from absa_lib.engine.files import write_json
from absa_lib.experiments.runs import provenance
from absa_lib.reporting.encoder import embed
from absa_lib.reporting.spellings import merge_variants
from absa_lib.reporting.themes import DISTANCE, cluster, find_themes
from benchmarks.reporting import new_parser

DISTANCES = 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9
SIZES = 100, 300  # mentions in a sample, since one distance must suit small files too
CATEGORIES = {
    "laptop14": {
        "screen": "screen, display, screen size",
        "ease of use": "use, navigating, navigate, operate, operation, user interface, GUI, set up",
        "price": "price, cost, value, priced",
        "keyboard": "keyboard, keys",
        "battery": "battery life, battery, power supply, charger, power, charge",
        "features": "features, functions, specs",
        "software": "programs, software, applications, iphoto, iwork, iTunes, Garageband, imovie, "
        "iLife, Mac software, iLife software, preloaded software, browser",
        "storage": "hard drive, memory, ram, storage, space, drive, hard disc, cd drive",
        "build": "quality, build quality, build, built, construction quality, hinge, case",
        "size": "size, weight, carry",
        "performance": "speed, runs, performance, works, processor, boot up, boots up",
        "operating system": "operating system, windows, OS, windows 7, OS X, Vista",
        "design": "design, look, appearance, colors",
        "mouse": "touchpad, trackpad, mouse, multi-touch track pad, external mouse",
        "graphics": "graphics, video card, games, gaming",
        "support": "service, warranty, support, customer service, customer support, "
        "extended warranty, apple care",
        "sound": "speakers, speaker grill",
        "delivery": "shipping, delivery",
        "cooling": "fan, cooling pad",
        "camera": "webcam, built in camera",
        "ports": "ports, USB ports",
    },
    "rest14": {
        "food": "food, pizza, sushi, meal, dishes, bagels, dinner, fish, sauce, "
        "dessert, entrees, dim sum, lunch, cheese, ingredients, steak, pasta, pad thai, thai food, "
        "appetizers, seafood, flavors, bread, salads, cuisine, rolls, chicken, rice, crust, taste",
        "staff": "service, staff, wait staff, waiter, owner, waitress, servers, management, "
        "manager, hostess, bartender, host",
        "price": "prices, priced, money, value",
        "place": "place, spot, location",
        "atmosphere": "atmosphere, decor, ambience, ambiance, music, setting, vibe",
        "menu": "menu, specials, lunch specials, dinner specials",
        "drinks": "drinks, wine list, wine, beer, wine selection, sake, sangria, glass of wine",
        "portions": "portions, quantity",
        "seating": "table, seating, seats, outdoor seating, space, room",
        "waiting": "wait, reservation, getting a table",
    },
}


def b_cubed(themes: Sequence[Hashable], categories: Sequence[str]) -> dict[str, float]:
    """Precision: how much of a mention's theme is in its category. Recall: the reverse."""
    pairs = list(zip(themes, categories, strict=True))
    both, in_theme, in_category = Counter(pairs), Counter(themes), Counter(categories)
    p = mean(both[theme, category] / in_theme[theme] for theme, category in pairs)
    r = mean(both[theme, category] / in_category[category] for theme, category in pairs)
    scores = {
        "precision": p,
        "recall": r,
        "f1": 2 * p * r / (p + r),
        "f0.5": 5 * p * r / (p + 4 * r),
    }
    return {"themes": len(in_theme)} | {name: round(100 * s, 1) for name, s in scores.items()}


def merged(aspects: list[str]) -> list[str]:
    names = merge_variants(Counter(aspects))
    return [names[aspect] for aspect in aspects]


def develop(name: str) -> dict[int | str, dict[float, float]]:
    """F0.5 by size and distance. All aspects are clustered, and those with a category scored."""
    rows = absa_lib.load(f"{name}:train", "aste").split("train")
    mentions = merged([label.aspect for row in rows for label in row.labels])
    gold = {a: category for category, some in CATEGORIES[name].items() for a in some.split(", ")}
    distinct = list(dict.fromkeys(mentions))
    vectors = dict(zip(distinct, embed(distinct, DEFAULT_ENCODER), strict=True))

    def score(sample: list[str], distance: float) -> float:
        aspects = [aspect for aspect, _ in Counter(sample).most_common()]
        clusters = cluster(np.stack([vectors[aspect] for aspect in aspects]), distance)
        themes, scored = dict(zip(aspects, clusters, strict=True)), [a for a in sample if a in gold]
        return b_cubed([themes[a] for a in scored], [gold[a] for a in scored])["f0.5"]

    samples: dict[int | str, list[list[str]]] = {
        size: [Random(seed).sample(mentions, size) for seed in range(10)] for size in SIZES
    }
    samples["all"] = [mentions]
    return {
        size: {d: round(mean(score(sample, d) for sample in some), 1) for d in DISTANCES}
        for size, some in samples.items()
    }


def assess(path: Path) -> dict[str, Any]:
    root = ElementTree.fromstring(path.read_bytes())
    opinions = [found.attrib for found in root.iter("Opinion") if found.get("target") != "NULL"]
    mentions = merged([opinion["target"] for opinion in opinions])
    entities = [opinion["category"].partition("#")[0] for opinion in opinions]
    themes = find_themes(Counter(mentions), {}, DEFAULT_ENCODER)
    return {
        "file": path.name,
        "mentions": len(mentions),
        "no_themes": b_cubed(mentions, entities),
        "themes": b_cubed([themes[aspect] for aspect in mentions], entities),
        "one_theme": b_cubed([0] * len(mentions), entities),
    }


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("test", type=Path, help="SemEval-2016's EN_REST_SB1_TEST.xml.gold")
    args = parser.parse_args()
    dev = {name: develop(name) for name in CATEGORIES}
    scores = [by_distance for by_size in dev.values() for by_distance in by_size.values()]
    best = max(
        DISTANCES, key=lambda distance: mean(by_distance[distance] for by_distance in scores)
    )
    measured = {"encoder": DEFAULT_ENCODER, "dev": dev, "best_on_dev": best, "distance": DISTANCE}
    measured["test"] = assess(args.test)
    print(json.dumps(measured))
    if args.out:
        write_json(args.out, measured | provenance("cpu", "fp32"), indent=2)


if __name__ == "__main__":
    main()
