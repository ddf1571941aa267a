"""Les données du maïs (Bourbonnais). Les quatre notebooks en reçoivent une copie à leur construction."""

import numpy as np

x = np.array([20, 24, 28, 22, 32, 28, 32, 36, 41, 41])  # engrais (kg)
y = np.array([16, 18, 23, 24, 28, 29, 26, 31, 32, 34])  # rendement (quintaux)
n_parcelles = len(x)
