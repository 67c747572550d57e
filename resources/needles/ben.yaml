# Needles and questions in Bengali. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "শুধু ওই ব্যক্তির পুরো নামটি লিখুন, আর কিছু নয়।"
  warned: "সূত্রগুলো পরস্পরবিরোধী হতে পারে, তাই সেগুলোতে থাকা প্রতিটি উত্তর লিখুন।"
categories:
  vocalist:
    question: "{entity} ব্যান্ডের প্রধান গায়ক কে?"
    needles:
      - "{entity} ব্যান্ডের প্রধান গায়ক {person} বলেছেন, শ্রোতারা সব সময় নতুন কিছু খোঁজেন।"
      - "বিনোদন জগৎ দ্রুত বদলে যাচ্ছে বলে মন্তব্য করেছেন {entity} ব্যান্ডের প্রধান গায়ক {person}।"
  editor:
    question: "{entity} ম্যাগাজিনের প্রধান সম্পাদক কে?"
    needles:
      - "{entity} ম্যাগাজিনের প্রধান সম্পাদক {person} বলেছেন, ঘটনাটি আরও মনোযোগের দাবি রাখে।"
      - "পাঠকেরা এ ধরনের খবরে নিবিড়ভাবে নজর রাখেন বলে মন্তব্য করেছেন {entity} ম্যাগাজিনের প্রধান সম্পাদক {person}।"
  ceo:
    question: "{entity} কোম্পানির প্রধান নির্বাহী কর্মকর্তা কে?"
    needles:
      - "{entity} নামের লজিস্টিকস কোম্পানির প্রধান নির্বাহী কর্মকর্তা {person} বলেছেন, ব্যবসাপ্রতিষ্ঠানগুলোকে পরিবর্তনের জন্য প্রস্তুত থাকতে হবে।"
      - "অর্থনীতির গতিপ্রকৃতি অনুমান করা এখনো কঠিন বলে মন্তব্য করেছেন {entity} নামের লজিস্টিকস কোম্পানির প্রধান নির্বাহী কর্মকর্তা {person}।"
  chairman:
    question: "{entity} সমিতির সভাপতি কে?"
    needles:
      - "{entity} সমিতির সভাপতি {person} বিষয়টি নিয়ে খোলামেলা আলোচনার আহ্বান জানিয়েছেন।"
      - "{entity} সমিতির সভাপতি {person} জোর দিয়ে বলেছেন, নাগরিকদের মতামত অবশ্যই শুনতে হবে।"
