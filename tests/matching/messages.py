"""A few model-labelled messages for each of four intents."""

MESSAGES = {
    "lost card": [
        "I lost my card",
        "My card was stolen yesterday",
        "Can't find my card anywhere",
        "Please block the card, it is lost",
        "Somebody has stolen my wallet and card",
    ],
    "balance": [
        "What is my balance?",
        "How much money is in my account?",
        "Show me the account balance",
        "Check balance please",
        "How much have I got left?",
    ],
    "transfer": [
        "Send 50 pounds to Anna",
        "I want to make a transfer",
        "Transfer money to my brother",
        "Please send a payment abroad",
        "Start a bank transfer to Tom",
    ],
    "погода": [
        "Какая сегодня погода?",
        "Будет ли завтра дождь",
        "Расскажи о погоде в Москве",
        "На улице холодно?",
        "Прогноз погоды на неделю",
    ],
}
TEXTS = [text for texts in MESSAGES.values() for text in texts]
LABELS = [label for label, texts in MESSAGES.items() for _ in texts]
NEW = ["the card got stolen", "tell me my balance", "transfer it to Kate", "что с погодой"]
