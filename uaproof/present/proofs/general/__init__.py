"""The theorems about families at every size, in modules named as their rules' are."""
