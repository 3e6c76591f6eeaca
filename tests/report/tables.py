import numpy as np
import pandas as pd

DEPARTMENTS = [f"Department of {each}" for each in ("Health and Human Services", "Housing", "Health Inspection")]
GRADES = ["trainee", "junior", "senior", "chief"]
_GIVEN = ["Olivia", "Tariq", "Mei", "Jonas", "Amara", "Pedro"]
_FAMILY = ["Okonkwo", "Lindqvist", "Baker", "Haddad", "Varga"]


def staff() -> pd.DataFrame:
    """Thirty people with twenty rows each. No two of the columns that name them go together."""
    random = np.random.default_rng(0)
    names = np.array([f"{given} {family}" for given in _GIVEN for family in _FAMILY])
    russian = [f"{family} {given} Петрович" for family in ("Громов", "Зайцев", "Лыков") for given in ("Ян", "Лев")]
    person, department = np.arange(600) % 30, random.integers(3, size=600)
    return pd.DataFrame(
        {
            "email_addr": [f"{name.lower().replace(' ', '.')}@example.org" for name in random.choice(names, 600)],
            "driver_name": names[person],
            "contact name": random.choice([f"Qx{letter * 2} Zv{letter}y" for letter in "abcdefghijkl"], 600),
            "ФИО": random.choice(russian, 600),
            "handled_by": random.choice(names, 600),
            "department": np.array(DEPARTMENTS)[department],
            "grade": [*GRADES[3:] * 2, *random.choice(GRADES[:3], 598)],
            "bonus": np.where(random.random(600) < 0.7, np.nan, random.uniform(0, 900, 600)),
            "salary": 40_000 + 1500 * person + 9000 * department + random.normal(0, 2000, 600),
        }
    )
