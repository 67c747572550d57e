# Needles and questions in Hebrew. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "ציין את שמו המלא של האדם ולא שום דבר אחר."
  warned: "המקורות עשויים לסתור זה את זה, ולכן ציין כל תשובה שמופיעה בהם."
categories:
  vocalist:
    question: "מי הסולן של להקת {entity}?"
    needles:
      - "הקהל תמיד מחפש משהו חדש, אמר {person}, הסולן של להקת {entity}."
      - "הסולן של להקת {entity}, {person}, ציין כי עולם הבידור משתנה במהירות."
  editor:
    question: "מי העורך הראשי של המגזין {entity}?"
    needles:
      - "העורך הראשי של המגזין {entity}, {person}, אמר כי הסיפור ראוי ליותר תשומת לב."
      - "הקוראים עוקבים מקרוב אחר ידיעות כאלה, ציין {person}, העורך הראשי של המגזין {entity}."
  ceo:
    question: "מי מנכ״ל חברת {entity}?"
    needles:
      - "מנכ״ל חברת הלוגיסטיקה {entity}, {person}, אמר כי עסקים חייבים להיות ערוכים לשינויים."
      - "עדיין קשה לחזות את מצב הכלכלה, ציין {person}, מנכ״ל חברת הלוגיסטיקה {entity}."
  chairman:
    question: "מי יושב ראש עמותת {entity}?"
    needles:
      - "יושב ראש עמותת {entity}, {person}, קרא לקיים דיון פתוח בנושא."
      - "יש להקשיב לדעת האזרחים, הדגיש {person}, יושב ראש עמותת {entity}."
