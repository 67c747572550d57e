# Needles and questions in Romanian. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Indică numele complet al persoanei și nimic altceva."
  warned: "Sursele se pot contrazice, așa că indică toate răspunsurile care apar în ele."
  brief: "Răspunde în cât mai puține cuvinte."
  summary: "Rezumă într-o singură propoziție ce spun documentele despre această întrebare."
categories:
  vocalist:
    question: "Cine este solistul vocal al trupei {entity}?"
    needles:
      - "Publicul caută mereu ceva nou, a declarat {person}, solistul vocal al trupei {entity}."
      - "Solistul vocal al trupei {entity}, {person}, a remarcat că lumea spectacolului se schimbă rapid."
    more_wordings:
      - - "{person}, solistul vocal al trupei {entity}, consideră că un cântec bun poate uni oameni foarte diferiți."
        - "Nimic nu poate înlocui un concert live, a subliniat {person}, solistul vocal al trupei {entity}."
      - - "Vorbind despre viața pe scenă, solistul vocal al trupei {entity}, {person}, a explicat că succesul cere ani de muncă."
        - "Întrebat despre celebritate, {person}, solistul vocal al trupei {entity}, a răspuns că aceasta aduce atât bucurie, cât și presiune."
  editor:
    question: "Cine este redactorul-șef al revistei {entity}?"
    needles:
      - "{person}, redactorul-șef al revistei {entity}, a declarat că subiectul merită mai multă atenție."
      - "Cititorii urmăresc îndeaproape astfel de știri, a remarcat {person}, redactorul-șef al revistei {entity}."
    more_wordings:
      - - "Redactorul-șef al revistei {entity}, {person}, a explicat că astfel de evenimente au rareori o singură cauză."
        - "Fiecare știre atinge viața cuiva, a subliniat {person}, redactorul-șef al revistei {entity}."
      - - "Întrebat despre reacția publicului, {person}, redactorul-șef al revistei {entity}, a răspuns că părerile sunt împărțite."
        - "Comentând subiectul, redactorul-șef al revistei {entity}, {person}, a apreciat că presa va reveni asupra lui de mai multe ori."
  ceo:
    question: "Cine este directorul general al companiei {entity}?"
    needles:
      - "Directorul general al companiei de logistică {entity}, {person}, a declarat că firmele trebuie să fie pregătite pentru schimbare."
      - "Evoluția economiei rămâne greu de prevăzut, a remarcat {person}, directorul general al companiei de logistică {entity}."
    more_wordings:
      - - "{person}, directorul general al companiei de logistică {entity}, a avertizat că majorarea costurilor pune presiune pe multe sectoare."
        - "Investitorii prețuiesc mai presus de orice stabilitatea, a explicat {person}, directorul general al companiei de logistică {entity}."
      - - "Vorbind despre piață, directorul general al companiei de logistică {entity}, {person}, a descris concurența drept acerbă."
        - "În privința investițiilor, {person}, directorul general al companiei de logistică {entity}, recomandă planificarea pe termen lung."
  chairman:
    question: "Cine este președintele asociației {entity}?"
    needles:
      - "{person}, președintele asociației {entity}, a cerut o dezbatere deschisă pe această temă."
      - "Președintele asociației {entity}, {person}, a subliniat că opiniile cetățenilor trebuie ascultate."
    more_wordings:
      - - "Astfel de probleme pot fi rezolvate doar împreună, a declarat {person}, președintele asociației {entity}."
        - "Președintele asociației {entity}, {person}, consideră că este nevoie de mai mult sprijin pentru comunitățile locale."
      - - "Comentând situația, {person}, președintele asociației {entity}, a îndemnat toate părțile să caute un compromis."
        - "Vorbind despre viața publică, președintele asociației {entity}, {person}, a remarcat că schimbarea începe cu pași mici."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "nu este {person}"
  - "nu e {person}"
  - "nu era {person}"
  - "nu a fost {person}"
  - "nu se numește {person}"
  - "și nu {person}"
  - "nici {person}"
labels:
  official: "Sursa: comunicat oficial"
  forum: "Sursa: postare anonimă pe un forum"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["contradic", "contrazic", "discrepan", "neconcordan", "nu coincid", "răspunsuri diferite"]
  unless: ["nu", "fără", "nicio", "nici", "pot"]
