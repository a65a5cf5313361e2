"""The words of page furniture in languages that the corpora hardly have. They are model-written.

Each takes the weights that its English word has earned, unless it has earned its own. A word with
an everyday second meaning is left out.
"""

import numpy as np

from streamdown.article.words import words_of

TRANSLATIONS = {
    "advertisement": "publicité publicidad publicidade pubblicità advertentie annons reklama "
    "reklam hirdetés publicitate mainos iklan реклама διαφήμιση إعلان تبلیغات פרסומת "
    "विज्ञापन โฆษณา 広告 광고",
    "comments": "commentaires commentaire comentarios comentario comentários comentário commenti "
    "commento reacties kommentarer komentarze komentarz komentarzy skomentuj komentáře "
    "komentář hozzászólás comentarii kommentit yorumlar yorum komentar комментарии "
    "комментарий комментариев комментировать коментарі коментар коментари σχόλια σχόλιο "
    "تعليقات التعليقات تعليق نظرات תגובות टिप्पणी ความคิดเห็น 댓글 評論 留言",
    "cookies": "ciasteczka ciasteczek çerez çerezler çerezleri sütiket evästeitä kakor куки 쿠키",
    "copyright": "droits derechos direitos diritti auteursrecht autorskie autorská telif "
    "правообладателя перепечатка гиперссылка копирование πνευματικά αναδημοσίευση 版權 저작권 "
    "무단 無断 転載 轉載",
    "login": "connexion connectez accedi inloggen zaloguj zalogowany přihlásit přihlášení "
    "bejelentkezés autentificare kirjaudu войти войдите авторизуйтесь увійти σύνδεση "
    "είσοδος התחברות 登入",
    "newsletter": "boletín nieuwsbrief nyhetsbrev nyhedsbrev hírlevél uutiskirje bülten рассылка "
    "рассылку розсилка ενημερωτικό ניוזלטר",
    "password": "contraseña senha wachtwoord lösenord hasło heslo jelszó parolă salasana şifre "
    "пароль κωδικός סיסמה 密碼",
    "popular": "populaires populares leídas leído lidas letti popolari populair gelezen populära "
    "popularne najpopularniejsze najczęściej najnowsze nejčtenější legolvasottabb "
    "luetuimmat popüler terpopuler популярное популярные читаемое популярні δημοφιλή "
    "δημοφιλέστερα قراءة پربازدید הנקראות लोकप्रिय ยอดนิยม 人気 熱門 排行 인기",
    "print": "imprimer imprimir afdrukken drukuj wydrukuj vytisknout nyomtatás tulosta yazdır "
    "cetak распечатать печати друкувати εκτύπωση طباعة הדפסה 印刷 列印 인쇄",
    "privacy": "confidentialité privacidad privacidade integritetspolicy prywatności soukromí "
    "adatvédelem confidențialitate tietosuoja gizlilik privasi конфиденциальности "
    "конфіденційності απορρήτου الخصوصية פרטיות गोपनीयता 隱私",
    "register": "inscription regístrate cadastre registrati registreren zarejestruj rejestracja "
    "registrace regisztráció регистрация зарегистрируйтесь зарегистрироваться реєстрація "
    "εγγραφή הרשמה 註冊",
    "related": "similaires relacionadas relacionados correlati gerelateerd relaterade powiązane "
    "podobne zobacz czytaj przeczytaj související kapcsolódó terkait похожие читайте "
    "смотрите схожі σχετικά διαβάστε δείτε اقرأ مرتبط संबंधित 関連 相關 延伸 관련",
    "reply": "répondre responder rispondi beantwoorden odpowiedz odpovědět răspunde yanıtla "
    "balas ответить цитировать відповісти απάντηση 返信 回覆 답글",
    "reserved": "réservés reservados riservati voorbehouden förbehållna forbeholdt zastrzeżone "
    "vyhrazena fenntartva rezervate pidätetään saklıdır dilindungi защищены захищені "
    "запазени επιφύλαξη محفوظة محفوظ שמורות सर्वाधिकार สงวนลิขสิทธิ์",
    "share": "partager partagez compartir comparte compartilhar compartilhe partilhar condividi "
    "udostępnij podziel sdílet megosztás distribuie paylaş bagikan поделиться поділитися "
    "сподели μοιραστείτε κοινοποίηση شارك שתף शेयर แชร์ 공유",
    "subscribe": "abonnez abonner suscríbete suscribirse assine abbonati iscriviti abonneer "
    "prenumerera subskrybuj prenumerata odebírat feliratkozás abonează abone berlangganan "
    "подписаться подписывайтесь подписка підписатися підписуйтесь εγγραφείτε اشترك 購読 訂閱 "
    "구독",
    "tags": "étiquettes etiquetas taggar tagi štítky címkék etichete etiketler теги метки тэги "
    "ετικέτες وسوم برچسب תגיות टैग 標籤 태그",
}


def extend(column: np.ndarray) -> None:
    """Add the translations to a column of weights for words."""
    for english, translations in TRANSLATIONS.items():
        (weight,) = column[list(words_of(english.encode()))]
        for word in translations.split():
            # Only ASCII letters lose their case when they are hashed.
            for form in (word, word.capitalize(), word.upper()):
                slot = words_of(form.encode())[0]
                column[slot] = column[slot] or min(weight, 0)
