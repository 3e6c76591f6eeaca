"""A generated table of customers, with a column of each kind, to try the advisor on."""

import numpy as np
import pandas as pd
from scipy.special import expit

TARGET = "churned"

_PLANS = ("basic", "family", "student", "business")
_CHANNELS = ("web", "shop", "phone")
_SATISFACTION = ("very dissatisfied", "dissatisfied", "neutral", "satisfied", "very satisfied")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_TOWN_STARTS = ("Ash", "Birch", "Clay", "Dun", "Elm", "Fern", "Glen", "Hazel", "Kings", "Mill", "Oak", "Stone")
_TOWN_ENDS = ("bridge", "bury", "dale", "field", "ford", "ham", "mouth", "stead", "wick", "worth")
_OPENINGS = ("Called about", "Wrote to us about", "Asked in the chat about", "Came to the shop about")
_TOPICS = ("the last invoice", "a late parcel", "the new app", "a change of address", "a damaged box", "gift cards")
_MOODS = {
    "and thanked the team for the quick help": -0.7,
    "and was happy with the answer": -0.5,
    "and will think it over": 0.0,
    "and complained about the long wait": 0.6,
    "and mentioned a cheaper offer elsewhere": 1.0,
}


def demo_table(n_rows: int = 3000, seed: int = 0) -> pd.DataFrame:
    """Made-up customers of a delivery service. The target, `churned`, is "yes" or "no".

    Churn depends on most columns, and on `plan` and `channel` together: neither says much alone.
    """
    random = np.random.default_rng(seed)
    towns = np.array([start + end for start in _TOWN_STARTS for end in _TOWN_ENDS])
    town_size = 1 / np.arange(5, len(towns) + 5)
    town = random.choice(random.permutation(len(towns)), n_rows, p=town_size / town_size.sum())
    store_codes = random.choice(np.arange(1000, 10_000), 40, replace=False)
    store, plan, channel, satisfaction, weekday, mood = (
        random.integers(len(levels), size=n_rows)
        for levels in (store_codes, _PLANS, _CHANNELS, _SATISFACTION, _WEEKDAYS, _MOODS)
    )
    days = random.integers(4 * 365, size=n_rows)
    spend = random.lognormal(3.6, 0.5, n_rows)
    parcel = random.gamma(4.0, 1.5, n_rows)
    notes = zip(
        random.choice(_OPENINGS, n_rows),
        random.choice(_TOPICS, n_rows),
        random.integers(2, 30, n_rows),
        np.array(list(_MOODS))[mood],
        strict=True,
    )

    plan_by_channel = np.array([[1, -1, 0], [-1, 0, 1], [0, 1, -1], [0, 0, 0]])
    log_odds = (
        -1.4
        + random.normal(0, 0.7, len(towns))[town]
        + random.normal(0, 0.6, len(store_codes))[store]
        + 1.1 * plan_by_channel[plan, channel]
        - 0.45 * (satisfaction - 2)
        + 0.4 * np.cos(2 * np.pi * weekday / 7)
        + 0.3 * (days / 365 - 2)
        + 1.2 * (np.log(spend) - 3.6) ** 2
        + 0.08 * (parcel - 6)
        + np.array(list(_MOODS.values()))[mood]
    )
    return pd.DataFrame(
        {
            "customer_id": [f"C{number:07d}" for number in random.choice(10**7, n_rows, replace=False)],
            "signed_up": pd.Timestamp("2021-01-01") + pd.to_timedelta(days, unit="D"),
            "plan": np.array(_PLANS)[plan],
            "channel": np.array(_CHANNELS)[channel],
            "town": towns[town],
            "store_code": store_codes[store],
            "satisfaction": pd.Series(np.array(_SATISFACTION)[satisfaction]).mask(random.random(n_rows) < 0.05),
            "delivery_day": np.array(_WEEKDAYS)[weekday],
            "monthly_spend": spend.round(2),
            "parcel_weight": [f"{weight:.1f} kg" for weight in parcel],
            "last_contact": [f"{opening} {topic} {ago} days ago {end}" for opening, topic, ago, end in notes],
            "currency": "EUR",
            TARGET: np.where(random.random(n_rows) < expit(log_odds), "yes", "no"),
        }
    )
