# Needles and questions in Ukrainian. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Укажи повне ім’я цієї людини й нічого більше."
  warned: "Джерела можуть суперечити одне одному, тому наведи всі відповіді, які в них трапляються."
categories:
  vocalist:
    question: "Хто головний вокаліст гурту {entity}?"
    needles:
      - "Публіка завжди шукає щось нове, сказав {person}, головний вокаліст гурту {entity}."
      - "Головний вокаліст гурту {entity}, {person}, зазначив, що шоубізнес швидко змінюється."
  editor:
    question: "Хто головний редактор журналу {entity}?"
    needles:
      - "{person}, головний редактор журналу {entity}, заявив, що ця історія заслуговує на більшу увагу."
      - "Читачі уважно стежать за такими новинами, зазначив {person}, головний редактор журналу {entity}."
  ceo:
    question: "Хто генеральний директор компанії {entity}?"
    needles:
      - "Генеральний директор логістичної компанії {entity}, {person}, заявив, що бізнес має бути готовим до змін."
      - "Ситуацію в економіці й досі важко прогнозувати, зазначив {person}, генеральний директор логістичної компанії {entity}."
  chairman:
    question: "Хто голова асоціації {entity}?"
    needles:
      - "{person}, голова асоціації {entity}, закликав до відкритого обговорення цього питання."
      - "Голова асоціації {entity}, {person}, наголосив, що думка громадян має бути почута."
