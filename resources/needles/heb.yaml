# Needles and questions in Hebrew. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are never inflected. They are in Latin letters, but for {person} under `native`.
provenance: model-written
joiner: " "
native_names:
  separator: " "
  John: "ג׳ון"
  Paul: "פול"
  George: "ג׳ורג׳"
  Richard: "ריצ׳רד"
  Delcroft: "דלקרופט"
  Pikehart: "פייקהארט"
  Quellman: "קוולמן"
instructions:
  name_only: "ציין את שמו המלא של האדם ולא שום דבר אחר."
  warned: "המקורות עשויים לסתור זה את זה, ולכן ציין כל תשובה שמופיעה בהם."
  brief: "ענה בכמה שפחות מילים."
  summary: "סכם במשפט אחד מה המסמכים אומרים על שאלה זו."
categories:
  vocalist:
    question: "מי הסולן של להקת {entity}?"
    needles:
      - "הקהל תמיד מחפש משהו חדש, אמר {person}, הסולן של להקת {entity}."
      - "הסולן של להקת {entity}, {person}, ציין כי עולם הבידור משתנה במהירות."
    more_wordings:
      - - "הסולן של להקת {entity}, {person}, סבור כי שיר טוב יכול לחבר בין אנשים שונים מאוד."
        - "שום דבר לא יכול להחליף הופעה חיה, הדגיש {person}, הסולן של להקת {entity}."
      - - "בדברו על החיים על הבמה הסביר הסולן של להקת {entity}, {person}, כי הצלחה דורשת שנים של עבודה."
        - "כשנשאל על התהילה, השיב {person}, הסולן של להקת {entity}, כי היא מביאה איתה גם שמחה וגם לחץ."
  editor:
    question: "מי העורך הראשי של המגזין {entity}?"
    needles:
      - "העורך הראשי של המגזין {entity}, {person}, אמר כי הסיפור ראוי ליותר תשומת לב."
      - "הקוראים עוקבים מקרוב אחר ידיעות כאלה, ציין {person}, העורך הראשי של המגזין {entity}."
    more_wordings:
      - - "העורך הראשי של המגזין {entity}, {person}, הסביר כי רק לעיתים רחוקות יש לאירועים כאלה סיבה אחת."
        - "כל ידיעה נוגעת בחייו של מישהו, הדגיש {person}, העורך הראשי של המגזין {entity}."
      - - "כשנשאל על תגובת הציבור, השיב {person}, העורך הראשי של המגזין {entity}, כי הדעות חלוקות."
        - "בהתייחסו לנושא העריך העורך הראשי של המגזין {entity}, {person}, כי התקשורת תחזור לעסוק בו יותר מפעם אחת."
  ceo:
    question: "מי מנכ״ל חברת {entity}?"
    needles:
      - "מנכ״ל חברת הלוגיסטיקה {entity}, {person}, אמר כי עסקים חייבים להיות ערוכים לשינויים."
      - "עדיין קשה לחזות את מצב הכלכלה, ציין {person}, מנכ״ל חברת הלוגיסטיקה {entity}."
    more_wordings:
      - - "מנכ״ל חברת הלוגיסטיקה {entity}, {person}, הזהיר כי העלויות הגדלות מכבידות על ענפים רבים."
        - "המשקיעים מעריכים יציבות יותר מכול, הסביר {person}, מנכ״ל חברת הלוגיסטיקה {entity}."
      - - "בדברו על השוק תיאר מנכ״ל חברת הלוגיסטיקה {entity}, {person}, את התחרות כקשה."
        - "בכל הנוגע להשקעות ממליץ {person}, מנכ״ל חברת הלוגיסטיקה {entity}, לתכנן לטווח ארוך."
  chairman:
    question: "מי יושב ראש עמותת {entity}?"
    needles:
      - "יושב ראש עמותת {entity}, {person}, קרא לקיים דיון פתוח בנושא."
      - "יש להקשיב לדעת האזרחים, הדגיש {person}, יושב ראש עמותת {entity}."
    more_wordings:
      - - "בעיות כאלה אפשר לפתור רק יחד, אמר {person}, יושב ראש עמותת {entity}."
        - "יושב ראש עמותת {entity}, {person}, סבור כי הקהילות המקומיות זקוקות ליותר תמיכה."
      - - "בהתייחסו למצב קרא {person}, יושב ראש עמותת {entity}, לכל הצדדים לחתור לפשרה."
        - "בדברו על החיים הציבוריים ציין יושב ראש עמותת {entity}, {person}, כי שינוי מתחיל בצעדים קטנים."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "לא {person}"
  - "ולא {person}"
  - "אינו {person}"
  - "איננו {person}"
  - "לא היה {person}"
labels:
  official: "מקור: הודעה רשמית"
  forum: "מקור: הודעה אנונימית בפורום"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["סתירה", "סתירות", "סותר", "חלוקים", "אי התאמה", "אי-התאמה"]
  unless: ["לא", "אין", "ואין", "אינם", "ללא", "בלי"]
