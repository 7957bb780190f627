"""Short texts with a known answer, of which few share a word. They are model-labelled."""

SUBJECTS = {
    "health": "The doctor prescribed antibiotics.|I have a terrible headache.|She is in hospital.|"
    "My fever will not go down.|The nurse took a blood sample.|He needs surgery on his knee.|"
    "This cough is getting worse.|The doctor says it is flu.|Which medicine helps with pain?|"
    "The hospital treated the infection.",
    "food": "We baked bread and cakes.|This soup needs salt.|A recipe for roast chicken.|"
    "She fried the onions in butter.|Pizza with extra cheese, please.|The salad was delicious.|"
    "How long do I boil pasta?|Dinner was steak and potatoes.|The soup recipe has garlic.|"
    "I cooked rice with chicken.",
    "sport": "The striker scored two goals.|Our team won the championship.|A tennis tournament.|"
    "The referee stopped the match.|He coaches basketball players.|They lost the football game.|"
    "The goalkeeper saved a penalty.|Fans filled the stadium.|The team plays a match today.|"
    "Hockey playoffs begin soon.",
}
RUSSIAN = {
    "health": "Врач выписал антибиотики.|У меня болит голова.|Она лежит в больнице.|"
    "Медсестра взяла анализ крови.|Кашель и грипп не проходят.|Какое лекарство снимает боль?",
    "food": "Мы испекли хлеб и пирог.|В суп нужно добавить соли.|Рецепт жареной курицы.|"
    "Салат очень вкусный.|Сколько варить макароны?|На ужин мясо с картошкой.",
    "sport": "Нападающий забил два гола.|Команда выиграла чемпионат.|Теннисный турнир.|"
    "Судья остановил матч.|Вратарь отбил пенальти.|Болельщики пришли на стадион.",
}


def labelled(*collections):
    pairs = [
        (t, name) for own in collections for name, line in own.items() for t in line.split("|")
    ]
    return tuple(map(list, zip(*pairs, strict=True)))


TEXTS, LABELS = labelled(SUBJECTS)
