# ruff: noqa: RUF001
import pytest

from xai_core.text.language import is_english

FOREIGN_TEXTS = {
    "German": "Wir untersuchten 84 Patienten nach der Entfernung eines Karzinoms in der Klinik.",
    "French": "Nous avons suivi 84 patients après une résection du côlon pour un cancer.",
    "Spanish": "Se estudiaron 84 pacientes con carcinoma de colon tras la cirugía.",
    "Portuguese": "Foram avaliados 84 pacientes com carcinoma do cólon após a cirurgia.",
    "Italian": "Abbiamo seguito 84 pazienti con carcinoma del colon dopo la resezione.",
    "Dutch": "Wij volgden 84 patienten met een carcinoom van de dikke darm.",
    "Swedish": "Vi följde 84 patienter med cancer i tjocktarmen efter operation och strålning.",
    "Polish": "Obserwowano 84 chorych po usunięciu raka jelita grubego w latach 2010-2015.",
    "Czech": "Sledovali jsme 84 pacientů po odstranění karcinomu tlustého střeva.",
    "Turkish": "Kolon kanseri nedeniyle ameliyat edilen 84 hasta iki yıl süre ile izlendi.",
    "Finnish": "Seurasimme 84 potilasta, joilla oli paksusuolen syöpä, leikkauksen jälkeen.",
    "Indonesian": "Penelitian ini dilakukan pada 84 pasien dengan kanker usus besar.",
    "Vietnamese": "Chúng tôi theo dõi 84 bệnh nhân ung thư đại tràng sau phẫu thuật.",
    "Russian": "Мы наблюдали 84 пациента после удаления карциномы толстой кишки.",
    "Greek": "Παρακολουθήσαμε 84 ασθενείς μετά την αφαίρεση καρκινώματος.",
    "Chinese": "我们随访了84例结肠癌切除术后的患者，其中12例出现CT可见的肝转移。",
    "Japanese": "結腸癌切除後の患者84例を追跡した。",
    "Korean": "대장암 절제술을 받은 환자 84명을 추적 관찰하였다.",
    "Arabic": "تابعنا 84 مريضا بعد استئصال سرطان القولون.",
}


@pytest.mark.parametrize("language", FOREIGN_TEXTS)
def test_is_english_foreign_text_returns_false(language):
    assert not is_english(FOREIGN_TEXTS[language])


@pytest.mark.parametrize("language", FOREIGN_TEXTS)
def test_is_english_english_title_before_foreign_abstract_returns_false(language):
    assert not is_english(f"Resection of the colon. {' '.join([FOREIGN_TEXTS[language]] * 6)}")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Melanoma",
        "Herzinfarkt",
        "β-blocker ≥5 µg ± 2 中文 ﬁbrosis",
        "TNF-α, IL-1β, IFN-γ, NF-κB, PKCδ, αvβ3, γδ T cells, Aβ42, ΔΨm, α, β, γ",
        "ALS, DES, LA, DM, EL, DI, MIT: stroke, dementia, ataxia, tremor, palsy",
        "Cornelia de Lange and Gilles de la Tourette syndromes with café au lait spots in boys",
        "De novo en bloc resection in von Willebrand disease",
        "Sjögren, Ménière, Behçet, Guillain-Barré, Schönlein, Waldenström",
        "THE HEART FAILED IN TEN OF THE PATIENTS WHO DIE AFTER DES PLACEMENT",
        "Patients took Liuwei Dihuang (六味地黄丸) and Buzhong Yiqi (补中益气汤) for ten weeks.",
    ],
)
def test_is_english_english_or_short_text_returns_true(text):
    assert is_english(text)
