"""The course worked by hand, rounded and with decimal commas. These literals are the reference."""

MAIZE_LINE = "a = 0,714\nb = 4,39"
ANSWERS = {
    "ex1": {
        "a-reponse": "termes = [1.2, 2, 5.4]\ny_pred = 8,6",
        "b-reponse": 'residu = -2,6\nsens = "Surestime"',
        "c-reponse": "effet = 0,60",
        "d-reponse": "def predire(b, w, x):\n    return b + sum(p * v for p, v in zip(w, x))",
    },
    "ex2": {
        "a-reponse": "pred_A = (2, 3, 4, 5)\nres_A = [0, -0.5, 0, 0.5]\nmse_A = 0,125",
        "b-reponse": "pred_B = [1,7 ; 2,9 ; 4,1 ; 5,3]\nres_B = [0.3, -0.4, -0.1, 0.2]\nmse_B = 0,075",
        "c-reponse": 'meilleure = "b"',
        "d-reponse": "def calculer_mse(y, y_pred):\n    return ((y - y_pred) ** 2).mean()",
    },
    "ex3": {
        "a-reponse": "y_moy = 5",
        "b-reponse": "mse_base = 3,5",
        "c-reponse": 'rmse_base = 1,87\nunite = "jours"',
        "d-reponse": "def rmse_droite_plate(y):\n    return np.std(y)",
    },
    "ex4": {
        "a-reponse": "x_moy = 3\ny_moy = 4,2",
        "b-tableau": "ecarts_x = [-2, -1, 0, 1, 2]\necarts_y = [-2.2, -0.2, 0.8, -0.2, 1.8]\n"
        "produits = [4.4, 0.2, 0, -0.2, 3.6]\ncarres = [4, 1, 0, 1, 4]",
        "b-pente": "s_xy = 8\ns_xx = 10\na = 0,8",
        "c-reponse": "b = 1,8\ndef droite(x):\n    return 0.8 * x + 1.8",
        "d-reponse": "def ajuster(x, y):\n    return np.polyfit(x, y, 1)",
    },
    "ex5": {
        "a-reponse": "pred_0 = [0, 0, 0]\ng = -18,67",
        "b-reponse": "a1 = 1,87",
        "c-reponse": "a_limite = 2",
        "d-reponse": "def descendre(x, y, a0, eta, n_pas):\n    for _ in range(n_pas):\n"
        "        a0 += 2 * eta * np.mean(x * (y - a0 * x))\n    return a0",
    },
    "ex6": {
        "a-reponse": "erreurs = [-1, 1, -1, 2]\nmae = 1,25\nrmse = 1,32",
        "b-reponse": 'comparaison = "plus grande"',
        "c-reponse": 'r2 = 0,74\nmieux = "OUI"',
        "d-reponse": "def metriques(y, y_pred):\n    e = y - y_pred\n"
        "    return abs(e).mean(), (e**2).mean() ** 0.5, 1 - (e**2).mean() / y.var()",
    },
    "ex7": {
        "a-reponse": 'effet_alpha = "diminue"',
        "b-reponse": 'pente_limite = 0\nprediction_limite = "moyenne"',
        "c-reponse": 'selection = "Lasso"',
        "e-reponse": "def pente_ridge(x, y, alpha):\n    d = x - x.mean()\n    return d @ y / (d@d + alpha)",
    },
    "m1": {
        "a-reponse": 'endogene = "rendement"\nexogene = "engrais"\nidentifiante = "parcelle"',
        "c-reponse": "x_moy = 30,4\ny_moy = 26,1\ns_xy = 351,6\ns_xx = 492,4\n"
        "produits = [105.04, 51.84, 7.44, 17.64, 3.04, -6.96, -0.16, 27.44, 62.54, 83.74]\n"
        "carres = [108.16, 40.96, 5.76, 70.56, 2.56, 5.76, 2.56, 31.36, 112.36, 112.36]",
        "d-reponse": MAIZE_LINE,
        "e-reponse": "r = 0,893",
        "f-reponse": "def critere(x, y, a, b):\n    return sum((y - a * x - b) ** 2)",
    },
    "m2": {
        "a-reponse": MAIZE_LINE,
        "b-reponse": "y_ajuste = [18.674, 21.530, 24.386, 20.102, 27.242, 24.386, 27.242, 30.099, 33.669, "
        "33.669]\nresidus = [-2.674, -3.530, -1.386, 3.898, 0.758, 4.614, -1.242, 0.901, -1.669, 0.331]",
        "c-reponse": 'somme_residus = 0\ny_au_centre = 26,1\nsans_constante = "non"',
        "d-reponse": 'graphique_1 = "variance constante"\ngraphique_2 = "normalite"\n'
        'graphique_3 = "moyenne nulle"\ngraphique_4 = "indépendance des erreurs"\n'
        'graphique_5 = "indépendance de x"',
        "e-reponse": "def calculer_residus(x, y):\n    return y - np.polyval(np.polyfit(x, y, 1), x)",
    },
    "m3": {
        "a-reponse": MAIZE_LINE,
        "b-reponse": "sct = 314,9\nsce = 251,061\nscr = 63,839\nterme_croise = 0",
        "c-reponse": "r2 = 0,797",
        "d-reponse": "R = 0,893\nr_descendante = -0,8",
        "e-reponse": "def decomposer(x, y):\n    t, r2 = len(y) * y.var(), np.corrcoef(x, y)[0, 1] ** 2\n"
        "    return t, t * r2, t * (1 - r2)",
    },
    "m4": {
        "a-reponse": f"{MAIZE_LINE}\nvariance = 7,980\nse_a = 0,127\nse_b = 3,972",
        "b-reponse": 't_a = 5,609\nF = 31,462\nic_a = [0.420, 1.008]\nsignificative = "oui"',
        "c-reponse": "y_38 = 31,527\nic_moyenne = [28.490, 34.563]\nic_prediction = [24.340, 38.714]",
        "d-reponse": "p_valeur = 0,000505",
        "e-fonction": "def intervalle_pente(x, y, t):\n    p, c = np.polyfit(x, y, 1, cov=True)\n"
        "    return p[0] - t * c[0, 0] ** 0.5, p[0] + t * c[0, 0] ** 0.5",
        "e-reponse": "couverture_constante = 0,94\ncouverture_variable = 0,802",
    },
    "r1": {
        "a-reponse": "z_chirurgie = [1, 0, 0, 0, 1, 0]\nz_maternite = 0 0 1 0 0 1\nnb_indicatrices = 13",
        "b-reponse": "moyennes = [6,5 ; 11 ; 4]\nb = 6,5\nw_chirurgie = 4,5\nw_maternite = -2,5",
        "c-reponse": "b_bis = 11\nw_medecine_bis = -4,5\nw_maternite_bis = -7",
        "d-reponse": "pente_operes = 1,4\ny_opere = 9,6 jours\necart = 3,9",
        "e-reponse": "def coefficients_modalite(g, y, r, m):\n"
        "    return y[g == r].mean(), y[g == m].mean() - y[g == r].mean()",
    },
    "r2": {
        "a-reponse": "y_pred = 198,31\necart = 18,06",
        "b-reponse": 'ddl = 438\nt_bp = 4,17\nic_bp = [0,48 ; 1,33]\nsignificatif = "oui"',
        "c-reponse": "significatives = sex, bmi, bp et s5\nr2 = 0,480\nr2_ajuste = 0,477\n"
        "r2_ajuste_complet = 0,507",
        "d-reponse": 'F = 4,81\napport = "oui"',
        "e-reponse": "def calculer_r2_ajuste(y, y_pred, p):\n"
        "    return 1 - sum((y - y_pred) ** 2) / (len(y) - p - 1) / np.var(y, ddof=1)",
    },
    "r3": {
        "a-reponse": 't_seule = 4,55\nt_complet = -1,90\nsignificative = "non"',
        "b-reponse": 'vif_s1 = 59,20\nvif_s2 = 39,19\nvif_bmi = 1,51\ncolineaires = ["s1", "s2", "s3", "s5"]',
        "c-reponse": "facteur = 7,69\nse_sans = 0,075",
        "d-reponse": "pred_ordinaire = [119, 124]\npred_atypique = [100, 200]",
        "e-reponse": "def calculer_vif(X, j):\n    return np.linalg.inv(np.corrcoef(X.T))[j, j]",
    },
    "r4": {
        "a-reponse": 'dispersion = "augmente"\nqueues = "plus lourdes"',
        "b-reponse": 'residu = -725,7 francs\nlevier = 0,255\ncook = 9,29\ninfluent = "C"',
        "c-reponse": 'log_depense = 6,805\ndepense_predite = 902,3\nhausse = 81,0 %\npart = "diminue"',
        "d-reponse": "def predire_log(x, y, x0):\n"
        "    return np.exp(np.polyval(np.polyfit(np.log(x), np.log(y), 1), np.log(x0)))",
    },
}

# As written, so that the number of decimals gives the tolerance.
VALUES = {
    "ex1": {"termes": "1.2 2.0 5.4", "y_pred": "8.6", "residu": "-2.6", "effet": "0.6"},
    "ex2": {"res_A": "0.0 -0.5 0.0 0.5", "mse_A": "0.125", "pred_B": "1.7 2.9 4.1 5.3", "mse_B": "0.075"},
    "ex3": {"y_moy": "5.0", "mse_base": "3.5", "rmse_base": "1.8708"},
    "ex4": {"x_moy": "3.0", "y_moy": "4.2", "s_xy": "8.0", "s_xx": "10.0", "a": "0.8", "b": "1.8"},
    "ex5": {"g": "-18.6667", "a1": "1.8667", "a_limite": "2.0"},
    "ex6": {"erreurs": "-1.0 1.0 -1.0 2.0", "mae": "1.25", "rmse": "1.3229", "r2": "0.7383"},
    "m1": {"x_moy": "30.4", "y_moy": "26.1", "s_xy": "351.6", "s_xx": "492.4", "r": "0.892901"},
    "m2": {"a": "0.714054", "b": "4.392770"},
    "m3": {"sct": "314.9", "sce": "251.0613", "scr": "63.8387", "r2": "0.797273", "R": "0.892901"},
    "m4": {
        "variance": "7.97984",
        "se_a": "0.127303",
        "se_b": "3.971768",
        "t_a": "5.6091",
        "p_valeur": "0.000505",
        "F": "31.4619",
        "ic_a": "0.4205 1.0076",
        "y_38": "31.527",
        "ic_moyenne": "28.490 34.563",
        "ic_prediction": "24.340 38.714",
    },
    "r2": {"r2": "0.4801", "r2_ajuste": "0.4765", "r2_ajuste_complet": "0.5066", "F": "4.809"},
    "r3": {"vif_s1": "59.20", "vif_s2": "39.19", "vif_bmi": "1.51"},
    "r4": {"levier": "0.2548", "cook": "9.276"},
}

SLIPS = {
    ("ex1", "y_pred"): [7.4, 25.65],
    ("ex1", "residu"): [2.6],
    ("ex2", "mse_A"): [0.5, 0.167, 0.25, 0],
    ("ex2", "mse_B"): [0.3, 0.1, 0.25, 0],
    ("ex2", "res_B"): [[-0.3, 0.4, 0.1, -0.2]],
    ("ex3", "y_moy"): [4.5, 20],
    ("ex3", "mse_base"): [4.667, 14],
    ("ex3", "rmse_base"): [3.5, 0.935],
    ("ex3", "unite"): ["jours²"],
    ("ex4", "a"): [0.909, 1.25, 1.291, 1.0],
    ("ex4", "b"): [6.6, -0.36],
    ("ex5", "g"): [18.67, -9.33, -56, -8],
    ("ex5", "a1"): [-1.867],
    ("ex6", "mae"): [0.25],
    ("ex6", "rmse"): [1.75, 2.646],
    ("ex6", "r2"): [0.262, 0.935, 0.308, 0.916, 0.125],
}
