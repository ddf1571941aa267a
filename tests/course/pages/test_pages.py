"""The pages in Chromium, on a phone's screen, from `build --web` to the marks."""

import ast
import json
import os
import re
import shutil
import time
import zipfile

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from leaks import assert_pages_leak_nothing
from markdown_it import MarkdownIt
from page_verdicts import assert_same_verdicts
from paging import Phone, chromium, serving
from playwright.sync_api import expect
from pseudo_language import PSEUDO, escaped
from support import (
    LESSONS,
    ROOT,
    SOURCES,
    Copy,
    configure,
    graded_copies,
    hand_in,
    prepared,
    regcourse,
    source_of,
)

from regression_course.editions.pages.statement import StatementWriter
from regression_tutor.forms import Percent
from regression_tutor.personal import draw_number

EX2, EX4, LESSON = "seance5/ex2_comparer_mse", "seance5/ex4_equation_normale", "cours/c1_modele"
PERSONAL = "perso/ex4_equation_normale"
SERIES = [[2, 4, 5, 4, 6], [3, 4, 7, 7, 9], [1, 4, 4, 7, 8], [2, 2, 5, 8, 9]]
# The pente is upside down, and the rest follows from it.
TYPED = {
    "x_moy": "3",
    "y_moy": "4,2",
    "ecarts_x": ["−2", "-1", "0", "1", "2"],
    "ecarts_y": ["-2,2", "-0,2", "0,8", "-,2", "1.8"],
    "produits": ["4,4", "0,2", "", "-0,2", "3,6"],
    "s_xy": "8",
    "s_xx": "10",
    "a": "10/8",
    "b": " 0,45 ",
    "droite": "1,25x + 0,45",
    "ajuster": "def ajuster(x, y):\n    return np.polyfit(x, y, 1)",
}
IN_JUPYTER = {
    "a-reponse": "x_moy = 3\ny_moy = 4,2",
    "b-tableau": "ecarts_x = [-2, -1, 0, 1, 2]\necarts_y = [-2.2, -0.2, 0.8, -0.2, 1.8]\n"
    "produits = [4.4, 0.2, ..., -0.2, 3.6]\ncarres = ...",
    "b-pente": "s_xy = 8\ns_xx = 10\na = 10/8",
    "c-reponse": "b = 0,45\n\n\ndef droite(x):\n    return 1,25x + 0,45",
    "d-reponse": TYPED["ajuster"],
}


def short_lesson():
    """Lesson 1 with few frames, and without the examples that take a library."""
    lesson = Copy(source_of("c1")).remove("sklearn-texte", "sklearn", "piege", "piege-figure", "piege-suite")
    lesson.remove("termes-figure", "lecture", "residus-figure")
    lesson.replace("droite-curseurs", "0, 6, 0.1, 2", "1, 3, 1, 2")
    lesson.replace("droite-curseurs", "0, 25, 0.5, 5", "5, 10, 5, 5")
    return lesson.replace("preparation", "autre_km,", "depart, par_km, par_arret = 5, 2.5, 4\nautre_km,")


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    shutil.copy(ROOT / "nbgrader_config.py", folder)
    for key in (EX2, EX4, PERSONAL, LESSON):
        (path := folder / "source" / f"{key}.ipynb").parent.mkdir(parents=True, exist_ok=True)
        (short_lesson() if key == LESSON else Copy(source_of(path.name[:3]))).save(path)
    sets = [{"x": {"array": [1, 2, 3, 4, 5]}, "y": {"array": y}} for y in SERIES]
    (folder / "personal").mkdir()
    (folder / "personal" / "perso.json").write_text(json.dumps({"ex4_equation_normale": sets}))
    regcourse(folder, "build", "perso", "--personal")
    regcourse(folder, "build", "--web")
    return folder


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def new_phone(browser, published):
    phones = []

    def make(**options):
        phones.append(Phone(browser, server, **options))
        return phones[-1]

    with serving(published) as server:
        yield make
        for phone in phones:
            phone.context.close()
    assert not [fault for phone in phones for fault in phone.faults]


def found(copy):
    """Each answer's status, points and message."""
    return {each.name: (each.status, each.points, each.explanation) for each in copy.record.answers}


def test_a_slip_carried_on_offline_earns_what_it_does_in_jupyter(new_phone, published, tmp_path):
    phone = new_phone().open(EX4).type(**TYPED)
    expect(phone.check("y_moy")).to_have_text("Réponse enregistrée : 4,2")
    expect(phone.check("produits")).to_have_text("Il reste des cases vides.")
    phone.check("b")
    expect(phone.answer("droite").locator(".verdict")).to_have_text("Réponse enregistrée.")
    assert not phone.page.get_by_role("link", name="leçon 3").count()  # This site lacks it.
    with phone.offline():
        phone.page.reload()
        expect(phone.answer("a").locator("input")).to_have_value("10/8")
        phone.tap("Télécharger pour rendre")
        expect(phone.page.locator(".states")).to_contain_text("2 réponses sont vides ou inachevées")
        expect(phone.page.locator(".states li").first).to_contain_text("Pas commencé")
        files = phone.download(tmp_path / "awa.zip")
        phone.page.goto(phone.server.address)
        expect(phone.page.locator(f'[id="{EX4}"]')).to_contain_text("10 réponses données sur 12")
        phone.page.locator(f'[id="{LESSON}"]').tap()
        expect(phone.page.locator("h1")).to_have_text("Pas de réseau")
    nbformat.validate(nbformat.reads(files["ex4_equation_normale.ipynb"].decode(), 4))
    (tmp_path / "moodle").mkdir()
    shutil.copy(tmp_path / "awa.zip", tmp_path / "moodle" / "awa.zip")
    (tmp_path / "class.csv").write_text("id,first_name,last_name\nawa,Awa,Diop\nbinta,Binta,Sow\n")
    regcourse(published, "collect", "seance5", tmp_path / "moodle", "--roster", tmp_path / "class.csv")
    hand_in(published, "binta", Copy(published / f"release/{EX4}.ipynb").fill(IN_JUPYTER))
    regcourse(published, "grade", "seance5", expect=None)
    copies = graded_copies(published)
    marks = found(copies["awa", "ex4"])
    assert marks == found(copies["binta", "ex4"]) and not copies["awa", "ex4"].record.notes
    assert [marks[name][0] for name in ("a", "b", "droite", "ajuster")] == [
        "slip",
        "carried",
        "carried",
        "right",
    ]

    other = new_phone().open("index")
    (tmp_path / "photo.zip").write_bytes(b"PK" + bytes(99))
    with zipfile.ZipFile(tmp_path / "again.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ex4 (1).ipynb", files["ex4_equation_normale.ipynb"])
        archive.writestr(
            "edited.ipynb", files["ex4_equation_normale.ipynb"].replace(b"s_xx = 10", b"s_xx = 9", 1)
        )
    other.page.locator("#resume").set_input_files(
        [tmp_path / name for name in ("awa.zip", "again.zip", "photo.zip")]
    )
    said = ["sont reprises", "sont reprises", "travaillé dans Jupyter", "abîmé"]
    expect(other.page.locator("#resumed p")).to_contain_text(said)
    assert other.open("seance5/hand-in").download(tmp_path / "other.zip") == files


def test_personal_numbers_are_those_that_grading_uses(new_phone, published, tmp_path):
    phone = new_phone().open(PERSONAL)
    expect(phone.page.locator("table")).to_be_hidden()
    for identifier in ("007", " Élodie.Ba@UCAD.sn ", "2024 117", "Awa"):
        phone.page.locator("#identifier").fill(identifier)
        phone.tap("Afficher mes données")
        y = SERIES[draw_number(identifier, "ex4_equation_normale", len(SERIES))]
        expect(phone.page.locator("#identity")).to_contain_text(f"données de {identifier.strip()}")
        expect(phone.page.locator("tr").last.locator("td + td")).to_have_text(list(map(str, y)))
    s_xy = float(np.arange(-2, 3) @ y)
    phone.type(y_moy=str(np.mean(y)), s_xy=str(s_xy), s_xx="10", a=f"{10 / s_xy:.2f}")
    phone.type(b=f"{np.mean(y) - 3 * round(10 / s_xy, 2):.2f}".replace(".", ","))
    with phone.offline():
        phone.page.reload()
        expect(phone.page.locator("tr").last.locator("td + td")).to_have_text(list(map(str, y)))
        phone.tap("Télécharger pour rendre")
        hand_in(published, "awa", phone.download(tmp_path / "awa.zip"), "perso")
    regcourse(published, "grade", "perso", expect=None)
    marks = found(graded_copies(published, "perso")["awa", "ex4"])
    assert [marks[name][0] for name in ("y_moy", "s_xy", "a", "b")] == ["right", "right", "slip", "carried"]


def test_students_text_stays_text(new_phone, tmp_path):
    code, html = (
        '1"\\\u2028import os; os.remove("x") #',
        "<img src=x onerror=alert(1)> ![](x) $a<b$ </script>\n- 2*3*4 _a_ &lt;\n7. \\(x_i",
    )
    phone = new_phone().open(EX4).type(x_moy=code, ecarts_x=["1]; y = [2", html[:28]], y_moy="1 234,5")
    expect(phone.check("x_moy")).to_contain_text("illisible")
    phone.type(carres=["−123,456"] * 5)
    assert phone.answer("carres").locator("input").last.evaluate("box => box.scrollWidth <= box.clientWidth")
    phone.type(carres=[""] * 5).open(EX2).page.locator(".text textarea").fill(html)
    phone.page.reload()
    expect(phone.page.locator(".text textarea")).to_have_value(html)
    files = phone.open("seance5/hand-in").download(tmp_path / "work.zip")
    cells = {
        cell["id"]: cell["source"] for content in files.values() for cell in json.loads(content)["cells"]
    }
    written = json.loads(files["ex4_equation_normale.ipynb"])["cells"]
    sources = [cell["source"] for cell in written if cell["id"] in ("a-reponse", "b-tableau")]
    values = [ast.literal_eval(line.value) for source in sources for line in ast.parse(source).body]
    assert values == [code, 1234.5, ["1]; y = [2", html[:28], ..., ..., ...], ..., ..., ...]
    (markdown,) = (source for source in cells.values() if "onerror" in source and "= [" not in source)
    shown = BeautifulSoup(MarkdownIt().render(markdown), "html.parser")  # With HTML allowed, as in Jupyter.
    assert [tag.name for tag in shown()] == ["p"] and shown.p.text == html.replace("a<b", "a< b")


def test_a_box_is_read_in_one_way_or_not_at_all(new_phone):
    french = {
        "0,714": 0.714,
        "–\u00a01\u202f250,5": -1250.5,
        "007": 7,
        "+.5": 0.5,
        "2E-5": 2e-5,
        "−5 / 8": -0.625,
    }
    french |= dict.fromkeys(["1,2,3", "1.234,5", "1 2", "5/0", "1e999", "−", "12 j", "0x10", "3 %"])
    english = {"1.234": 1.234, "1,234": None, "12,345/5": None, "0,714": 0.714, "1,5": 1.5}
    read = """async ([language, texts]) => {
        document.documentElement.lang = language;
        const { readBox } = await import(`../pages/reading.js?${language}`);
        return texts.map((text) => readBox(text).number ?? null);
    }"""
    page = new_phone(service_workers="block").open("seance5/hand-in").page
    for language, cases in (("fr", french), ("en", english)):
        assert page.evaluate(read, [language, list(cases)]) == list(cases.values())


def test_a_lesson_gives_verdicts_help_and_frames(new_phone):
    phone = new_phone().open(LESSON).type(duree_prevue="32", residu_course="1")
    expect(phone.check("duree_prevue")).to_have_text("Erreur classique. Vous avez oublié le terme constant.")
    expect(phone.answer("residu_course").locator(".verdict")).to_have_attribute("data-state", "carried")
    expect(phone.type(duree_prevue="30", residu_course="3").check("residu_course")).to_contain_text("d'abord")
    phone.tap("Un indice", "duree_prevue")
    expect(phone.answer("duree_prevue")).to_contain_text("Indice 1 sur 2. Remplacez")
    phone.tap("Corrigé", "duree_prevue")
    expect(phone.answer("duree_prevue").locator(".solution")).to_contain_text("37")
    phone.type(duree_prevue="37,0", residu_course="4").tap("Changer le signe", "residu_course")
    expect(phone.check("residu_course")).to_have_text("Juste.")
    phone.page.get_by_label("origine b").press("ArrowRight")
    expect(phone.page.locator(".sliders img")).to_have_attribute("alt", re.compile("a = 2 .* b = 10"))
    with phone.offline():
        phone.page.reload()
        expect(phone.page.locator("#summary")).to_have_text("2 réponses justes sur 3")
        phone.page.get_by_label("pente a").press("ArrowRight")
        expect(phone.page.locator(".sliders")).to_contain_text("il faut le réseau")


def test_two_copies_of_an_exercise_are_never_downloaded_unasked(new_phone, published, tmp_path):
    phone = new_phone().open(EX4).type(x_moy="3")
    notebook = Copy(published / f"site/files/{EX4}.ipynb").fill({"a-reponse": "x_moy = 33"}).json
    saved = {"path": "seance5/copie.ipynb", "name": "copie.ipynb", "content": notebook, "last_modified": 0}
    phone.page.evaluate(
        """(file) => new Promise((done) => {
            const request = indexedDB.open("JupyterLite Storage - /site/", 9);
            request.onupgradeneeded = () => request.result.createObjectStore("files").put(file, file.path);
            request.onsuccess = () => done(request.result.close());
        })""",
        saved,
    )
    expect(phone.open("index").page.get_by_role("link", name="seance5/copie.ipynb")).to_be_visible()
    phone.open("seance5/hand-in").tap("Télécharger pour rendre")
    expect(phone.page.locator("#outcome")).to_contain_text("Choisissez d'abord")
    phone.page.get_by_text("Le notebook copie.ipynb").tap()
    (content,) = phone.download(tmp_path / "work.zip").values()
    assert b"x_moy = 33" in content


@pytest.mark.thorough
def test_tabs_share_their_answers_and_a_browser_that_may_lose_them_says_so(new_phone):
    phone = new_phone().open(EX4)
    tab = phone.context.new_page()
    tab.add_init_script("Object.defineProperty(navigator, 'vendor', {value: 'Apple Computer, Inc.'})")
    tab.clock.set_fixed_time("2030-03-01T12:00")
    tab.goto(phone.page.url)
    expect(tab.locator("#erasure")).to_contain_text("8 mars 2030")
    phone.type(x_moy="3")
    expect(tab.locator("[name=x_moy]")).to_have_value("3")
    tab.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    tab.locator("[name=y_moy]").fill("4")
    expect(tab.locator("#unsaved")).to_be_visible()


@pytest.mark.thorough
def test_a_new_publication_keeps_the_answers_and_says_if_the_data_changed(new_phone, published):
    phone, path = new_phone().open(EX4).type(x_moy="3"), published / f"source/{EX4}.ipynb"
    original = path.read_bytes()

    def publish(content):
        path.write_bytes(content)
        regcourse(published, "build", "seance5", "--web")
        os.utime(
            published / f"site/{EX4}.html", (time.time() + 60 * next(minutes),) * 2
        )  # Servers count seconds.
        phone.page.reload()
        expect(phone.answer("x_moy").locator("input")).to_have_value("3")

    minutes = iter(range(1, 9))
    expect(phone.page.locator("#kept")).to_be_visible()
    publish(original.replace(b"Saint-Louis", b"Kaolack"))
    expect(phone.page.locator("main")).to_contain_text("Kaolack")
    expect(phone.page.locator("#changed")).to_be_hidden()
    publish(original.replace(b"[2, 4, 5, 4, 6]", b"[1, 4, 4, 7, 8]"))
    expect(phone.page.locator("#changed")).to_be_visible()
    expect(phone.open("seance5/hand-in").page.locator(".states")).to_contain_text("données ont changé")
    path.write_bytes(original)
    regcourse(published, "build", "seance5", "--web")


@pytest.mark.parametrize("scheme", ["light", pytest.param("dark", marks=pytest.mark.thorough)])
def test_axe_finds_no_serious_fault(new_phone, scheme):
    phone = new_phone(color_scheme=scheme)
    phone.open(LESSON).type(duree_prevue="32").check("duree_prevue")
    phone.tap("Corrigé", "duree_prevue")
    assert phone.serious_faults() == []
    phone.open(EX4).type(ecarts_x=["a"]).check("ecarts_x")
    assert phone.serious_faults() == []
    for path in ("index", "guide", "seance5/hand-in"):
        assert phone.open(path).serious_faults() == []


@pytest.mark.parametrize("address", [".", "./"])
def test_a_link_to_the_notebooks_own_folder_stops_no_build(address):
    html = StatementWriter("seance5", "ex2", (), store=None).text(f"[le dossier]({address})", cell=None)
    assert f'<a href="../files/seance5/{address}">le dossier</a>' in html


def test_answers_follow_a_notebook_that_is_renamed(browser, tmp_path):
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    (source := tmp_path / "source" / "s").mkdir(parents=True)
    shutil.copy(source_of("ex4"), source / "ex1.ipynb")
    regcourse(tmp_path, "build", "--web")
    with serving(tmp_path) as server:
        phone = Phone(browser, server, service_workers="block").open("s/ex1").type(x_moy="3")
        phone.open("s/hand-in").download(tmp_path / "before.zip")
        # Another exercise comes first, and takes its name.
        (source / "ex1.ipynb").rename(source / "ex2.ipynb")
        shutil.copy(source_of("ex2"), source / "ex1.ipynb")
        regcourse(tmp_path, "build", "--web")
        (source / "ex2.ipynb").rename(source / "ex3.ipynb")
        shutil.rmtree(tmp_path / "site")
        regcourse(tmp_path, "build", "--web")
        expect(phone.open("s/ex3").answer("x_moy").locator("input")).to_have_value("3", timeout=9000)
        expect(phone.open("index").page.locator('[href="s/ex3.html"].entry')).to_contain_text("1 réponse")
        files = phone.open("s/hand-in").download(tmp_path / "after.zip")
        assert list(files) == ["ex3.ipynb"] and b"x_moy = 3" in files["ex3.ipynb"]
        other = Phone(browser, server, service_workers="block").open("s/hand-in")
        other.page.locator("#resume").set_input_files(tmp_path / "before.zip")
        expect(other.page.locator("#resumed p")).to_be_visible()
        expect(other.open("s/ex3").answer("x_moy").locator("input")).to_have_value("3")
    assert not phone.faults + other.faults


def test_graded_pages_and_the_scripts_hold_no_answer(published):
    assert_pages_leak_nothing(published / "site", [source_of("ex2"), source_of("ex4")], ["seance5", "perso"])


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, id=path.stem, marks=() if path.name[:3] == "ex4" else pytest.mark.thorough)
        for path in [*LESSONS, *SOURCES]
        if path.parent.name != "tp"
    ],
)
def test_a_pages_verdict_is_that_of_mark(new_phone, path):
    assert_same_verdicts(new_phone(service_workers="block").open(LESSON).page, path)


@pytest.mark.thorough
def test_no_text_escapes_the_catalogue(browser, tmp_path, pseudo_language):
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    for key, notebook in ((LESSON, short_lesson()), (EX2, Copy(source_of("ex2")))):
        (tmp_path / "source" / key).parent.mkdir(parents=True)
        notebook.save(tmp_path / f"source/{key}.ipynb")
    configure(tmp_path, f'c.Language.students = "{PSEUDO}"')
    regcourse(tmp_path, "build", "--web")
    with serving(tmp_path) as server:
        phone = Phone(browser, server)
        for path in (LESSON, EX2, "seance5/hand-in", "index"):
            for box in phone.open(path).page.locator("input[inputmode]").all()[:2]:
                box.fill("32")
            for button in phone.page.locator(".check, .hint").all():
                button.tap()
            own = [*tmp_path.glob("source/*/*.ipynb"), "seance cours"]
            assert escaped(phone.page.content(), *own) == []


@pytest.mark.thorough
def test_every_page_of_the_course_fits_a_phone_and_leaks_nothing(browser, tmp_path):
    regcourse(tmp_path, "init", ".")
    regcourse(tmp_path, "build", "--web", "--practice")
    site = tmp_path / "site"
    assert_pages_leak_nothing(site, SOURCES, ["seance5", "mais", "multiple", "tp"])
    with serving(tmp_path) as server:
        phone = Phone(browser, server, service_workers="block")
        for source in [*LESSONS, *(path for path in SOURCES if path.parent.name != "tp")]:
            assert phone.open(f"{source.parent.name}/{source.stem}").serious_faults() == []
            assert phone.page.evaluate("document.documentElement.scrollWidth") == 360, source.stem
        phone.open("seance5-entrainement/ex4_equation_normale").type(y_moy="4,2").tap("Nouveaux nombres")
        expect(phone.answer("y_moy").locator("input")).to_have_value("")
        y = [float(text) for text in phone.page.locator("tr").last.locator("td + td").all_inner_texts()]
        assert y != SERIES[0]
        expect(phone.type(y_moy=f"{np.mean(y):.2f}").check("y_moy")).to_have_text("Juste.")
        phone.tap("Nombres de départ")
        expect(phone.answer("y_moy").locator("input")).to_have_value("4,2")
    assert phone.faults == []


@pytest.mark.thorough
def test_a_proportion_typed_as_a_percentage_goes_to_a_person(browser, tmp_path):
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    (tmp_path / "source" / "multiple").mkdir(parents=True)
    path = source_of("r4")
    shutil.copy(path, tmp_path / "source" / "multiple")
    regcourse(tmp_path, "build", "--web")
    (question,) = (
        each.question for each in prepared(path)[1].marked.values() if isinstance(each.question.form, Percent)
    )
    with serving(tmp_path) as server:
        for student, typed in (
            ("awa", f"{100 * question.expected:.1f}"),
            ("binta", f"{question.expected:.3f}"),
        ):
            phone = Phone(browser, server).open(f"multiple/{path.stem}").type(**{question.name: typed})
            hand_in(
                tmp_path, student, phone.open("multiple/hand-in").download(tmp_path / "work.zip"), "multiple"
            )
    regcourse(tmp_path, "grade", "multiple", expect=None)
    copies = graded_copies(tmp_path, "multiple")
    assert (
        found(copies["awa", "r4"])[question.name][0] == "right" and not copies["awa", "r4"].record.referrals
    )
    (referral,) = copies["binta", "r4"].record.referrals
    assert question.name in [name for _, name in referral.questions]
