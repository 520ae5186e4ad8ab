"""The rules of geometry."""

RULES = {
    "Dichotomies": "capacity.Dichotomies",
    "Cover": "capacity.Cover",
    "Zaslavsky": "capacity.Zaslavsky",
    "Census": "census.CellEnumeration",
    "Cuts": "cuts.Cuts",
    "Kinks": "kinks.Kinks",
    "OffEdges": "edges.DenseSubset",
    "Cellwise": "edges.Cellwise",
    "Patch": "edges.WrongNeighbourhood",
    "Area": "edges.Area",
}
